#include "sim/core/tlm_bridge.hpp"

namespace triveni {
namespace {
// Stands for the end of a transaction that the target completed at once, and so needs no END_RESP.
constexpr tlm::tlm_phase_enum completed_early = tlm::END_RESP;
}  // namespace

bool TlmBridge::take(Message& message) {
  if (unaccepted_ != nullptr) return false;
  access_backing_store(simulation().address_space(), message);
  if (spare_.empty()) spare_.push_back(&transactions_.emplace_back(static_cast<tlm::tlm_mm_interface*>(this)));
  Transaction& transaction = *spare_.back();
  spare_.pop_back();
  transaction.acquire();
  transaction.message = &message;
  std::memcpy(transaction.data.data(), simulation().address_space().backing_of(message.line()), line_bytes);
  transaction.set_command(message.request == Request::read ? tlm::TLM_READ_COMMAND : tlm::TLM_WRITE_COMMAND);
  transaction.set_address(in_.local_line_number(message.line()) * line_bytes);
  transaction.set_data_ptr(reinterpret_cast<unsigned char*>(transaction.data.data()));
  transaction.set_data_length(line_bytes);
  transaction.set_streaming_width(line_bytes);
  transaction.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);

  unaccepted_ = &transaction;
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  auto delay = sc_core::sc_time::from_value(message.time - now());
  const tlm::tlm_sync_enum answer = socket_->nb_transport_fw(transaction, phase, delay);
  if (answer != tlm::TLM_ACCEPTED)
    phases_.notify(transaction, answer == tlm::TLM_COMPLETED ? tlm::tlm_phase(completed_early) : phase, delay);
  return true;
}

tlm::tlm_sync_enum TlmBridge::on_backward_path(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                               sc_core::sc_time& delay) {
  phases_.notify(payload, phase, delay);
  return tlm::TLM_ACCEPTED;
}

void TlmBridge::on_phase(tlm::tlm_generic_payload& payload, const tlm::tlm_phase& phase) {
  core().synchronise();
  if (unaccepted_ == &payload) unaccepted_ = nullptr;  // a response implies that the request was accepted
  if (phase != tlm::END_REQ) {
    if (!payload.is_response_ok()) throw Error("{}: its TLM target answered {}", path(), payload.get_response_string());
    respond(*static_cast<Transaction&>(payload).message, now());
    if (phase == tlm::BEGIN_RESP) {
      tlm::tlm_phase end = tlm::END_RESP;
      sc_core::sc_time delay;
      socket_->nb_transport_fw(payload, end, delay);
    }
    payload.release();
  }
  waiting_.admit(now(), method<&TlmBridge::take>(this));
}

}  // namespace triveni
