package dev.joingate.checks;

import dev.joingate.config.Addresses;
import dev.joingate.http.Ports;
import dev.joingate.proxy.BindFailure;
import io.netty.channel.Channel;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A TCP port that is open only while the check passes. Safe for any thread. */
final class TcpCheckPort {
  private static final Logger LOG = LoggerFactory.getLogger(TcpCheckPort.class);
  private static final String SETTING = "checks.tcp-bind";

  private final Ports ports;
  private final InetSocketAddress bind;
  private @Nullable Channel open;
  private boolean failing;
  private boolean frozen;

  /**
   * Checks that the port is free without listening on it, which would pass the check.
   *
   * @param received the old daemon had it open, and its socket is here
   */
  TcpCheckPort(Ports ports, InetSocketAddress bind, boolean received) throws BindFailure {
    this.ports = ports;
    this.bind = bind;
    if (received) {
      open = ports.listen(SETTING, bind, pipeline -> {});
    } else {
      ports.tryBind(SETTING, bind);
    }
  }

  /** From now on it stays as it is. */
  synchronized void freeze() {
    frozen = true;
  }

  synchronized void setOpen(boolean wanted) {
    if (frozen) {
      return;
    }
    if (!wanted && open != null) {
      open.close().awaitUninterruptibly();
      open = null;
    } else if (wanted && open == null) {
      try {
        open = ports.listen(SETTING, bind, pipeline -> {});
        failing = false;
      } catch (BindFailure e) {
        if (!failing) {
          LOG.warn("cannot open {} ({}): {}", SETTING, Addresses.text(bind), e.getMessage());
        }
        failing = true;
      }
    }
  }
}
