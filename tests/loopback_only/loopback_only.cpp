// Makes a server listen on loopback alone. Slurm can be told only to use every address, or that of the host's name,
// and a cluster without authentication must not be open to the network.
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" int bind(int socket, const sockaddr* address, socklen_t size) noexcept {
  sockaddr_in local{};
  if (address->sa_family == AF_INET) {
    local = *reinterpret_cast<const sockaddr_in*>(address);
    local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address = reinterpret_cast<const sockaddr*>(&local);
  }
  return static_cast<int>(syscall(SYS_bind, socket, address, size));
}
