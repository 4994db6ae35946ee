#include "sim/lab/web/server.hpp"

// Boost 1.74's Asio uses std::exchange without including this.
#include <utility>
//
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <optional>

#include "sim/core/error.hpp"

namespace triveni::lab {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using HttpRequest = http::request<http::string_body>;
using HttpResponse = http::response<http::string_body>;

constexpr std::size_t largest_request = 256 << 10;

HttpResponse reply(http::status status, std::string body, const char* type = "text/plain; charset=utf-8") {
  HttpResponse response(status, 11, std::move(body));
  response.set(http::field::content_type, type);
  response.set(http::field::cache_control, "no-store");
  response.set(http::field::x_frame_options, "DENY");
  response.set("X-Content-Type-Options", "nosniff");
  response.prepare_payload();
  return response;
}

// A page from elsewhere can reach loopback through the browser, but it then has its own Origin, or its own name as
// the Host. Any port will do, since a tunnel may have changed it.
bool is_from_own_page(const HttpRequest& request) {
  const std::string host(request[http::field::host]);
  const std::string name = host.substr(0, host.find(':'));
  const bool has_origin = request.count(http::field::origin) > 0;
  return (name == "127.0.0.1" || boost::beast::iequals(name, "localhost")) &&
         (!has_origin || request[http::field::origin] == "http://" + host);
}

HttpResponse answer(const HttpRequest& request, const Routes& routes) {
  if (!is_from_own_page(request)) return reply(http::status::forbidden, "The lab answers only its own page.");
  const auto path = request.target().substr(0, request.target().find('?'));
  if (request.method() == http::verb::get && path == "/")
    return reply(http::status::ok, routes.page, "text/html; charset=utf-8");
  if (request.method() != http::verb::post || path != "/play") return reply(http::status::not_found, "Not found.");
  try {
    return reply(http::status::ok, routes.play(request.body()), "application/json");
  } catch (const std::exception& error) {
    return reply(http::status::bad_request, error.what());
  }
}

class Connection : public std::enable_shared_from_this<Connection> {
public:
  Connection(tcp::socket socket, const Routes& routes) : socket_(std::move(socket)), routes_(routes) {}

  void read() {
    parser_.emplace().body_limit(largest_request);
    http::async_read(socket_, buffer_, *parser_,
                     [self = shared_from_this()](error_code error, std::size_t /*bytes*/) { self->write(error); });
  }

private:
  void write(error_code read_error) {
    if (read_error && read_error != http::error::body_limit) return;
    response_ = read_error ? reply(http::status::payload_too_large,
                                   fmt::format("A script has at most {} KiB.", largest_request >> 10))
                           : answer(parser_->get(), routes_);
    response_.keep_alive(!read_error && parser_->keep_alive());
    http::async_write(socket_, response_, [self = shared_from_this()](error_code error, std::size_t /*bytes*/) {
      if (!error && self->response_.keep_alive()) self->read();
    });
  }

  tcp::socket socket_;
  const Routes& routes_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  HttpResponse response_;
};

void accept_next(tcp::acceptor& acceptor, const Routes& routes) {
  acceptor.async_accept([&](error_code error, tcp::socket socket) {
    if (!error) error = socket.set_option(tcp::no_delay(true), error);
    if (!error) std::make_shared<Connection>(std::move(socket), routes)->read();
    accept_next(acceptor, routes);
  });
}

}  // namespace

// One thread does everything, since a process runs one simulation at a time.
void serve(const Routes& routes, std::uint16_t port, const std::function<void(std::uint16_t)>& on_listening) {
  asio::io_context context;
  tcp::acceptor acceptor(context);
  try {
    acceptor = tcp::acceptor(context, {asio::ip::address_v4::loopback(), port});
  } catch (const boost::system::system_error& error) {
    throw Error("cannot listen on port {}: {}; choose another with --port", port, error.code().message());
  }
  asio::signal_set signals(context, SIGINT, SIGTERM);
  signals.async_wait([&](error_code /*error*/, int /*signal*/) { context.stop(); });
  accept_next(acceptor, routes);
  on_listening(acceptor.local_endpoint().port());
  context.run();
}

}  // namespace triveni::lab
