// Lets a third party's plain TLM-2.0 target stand in for memory. Derive from this, hold the target as a member, bind
// socket() to it and register the class.
//
// The target speaks the base protocol and decides the timing; the bytes stay in the backing store, where the host can
// reach them. A bridge stops the event core's run-ahead, so that the kernel's processes see the same time.
#pragma once

#include <tlm_utils/peq_with_cb_and_phase.h>
#include <tlm_utils/simple_initiator_socket.h>

#include "sim/core/model.hpp"

namespace triveni {

class TlmBridge : public Model, private tlm::tlm_mm_interface {
public:
  explicit TlmBridge(const Setup& setup) : Model(setup) {
    core().keep_step();
    socket_.register_nb_transport_bw(this, &TlmBridge::on_backward_path);
  }

protected:
  tlm::tlm_initiator_socket<>& socket() { return socket_; }

private:
  struct Transaction : tlm::tlm_generic_payload {
    using tlm_generic_payload::tlm_generic_payload;
    Message* message = nullptr;
    LineData data{};
  };

  Accepted accept(Message& message) { return waiting_.offer(message, method<&TlmBridge::take>(this)); }
  bool take(Message& message);
  tlm::tlm_sync_enum on_backward_path(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                      sc_core::sc_time& delay);
  void on_phase(tlm::tlm_generic_payload& payload, const tlm::tlm_phase& phase);
  void free(tlm::tlm_generic_payload* payload) override { spare_.push_back(static_cast<Transaction*>(payload)); }

  In in_{this, "in", method<&TlmBridge::accept>(this)};
  tlm_utils::simple_initiator_socket<TlmBridge> socket_{"socket"};
  tlm_utils::peq_with_cb_and_phase<TlmBridge> phases_{this, &TlmBridge::on_phase};
  Counter queue_time_{this, "queue_time", Unit::time, "Picoseconds that requests waited for the target, summed"};
  WaitingRoom waiting_{queue_time_};
  const tlm::tlm_generic_payload* unaccepted_ = nullptr;  // the base protocol allows one
  std::deque<Transaction> transactions_;
  std::vector<Transaction*> spare_;
};

}  // namespace triveni
