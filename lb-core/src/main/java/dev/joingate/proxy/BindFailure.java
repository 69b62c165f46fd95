package dev.joingate.proxy;

import dev.joingate.config.Addresses;
import dev.joingate.config.BadConfiguration;
import dev.joingate.config.Settings;
import java.net.InetSocketAddress;
import java.util.Locale;

/** An address that could not be listened on, and the setting that asked for it. */
public final class BindFailure extends Exception {
  private final String setting;
  private final InetSocketAddress address;

  public BindFailure(String setting, InetSocketAddress address, Throwable cause) {
    super(String.valueOf(cause.getMessage()), cause);
    this.setting = setting;
    this.address = address;
  }

  /** The failure as the user should read it. */
  public BadConfiguration explain(Settings settings) {
    String said = String.valueOf(getMessage()).toLowerCase(Locale.ROOT);
    int port = address.getPort();
    String problem = said;
    String fix = "set " + setting + " to an address and port that this machine can listen on";
    if (said.contains("in use")) {
      problem = "port " + port + " is already in use";
      fix =
          "stop what holds it (`ss -ltnp 'sport = :%d'` names it), or set %s to another port; on a server, the control plane needs its ports itself"
              .formatted(port, setting);
    } else if (said.contains("assign requested")) {
      problem = "this machine does not have that address";
      fix =
          "use one of its own, or \"0.0.0.0:"
              + port
              + "\", which also takes a floating address; to wait for this one, set free-bind ="
              + " true";
    } else if (said.contains("permission denied")) {
      problem = "this user may not listen on port " + port;
      fix = "use a port above 1023, or grant CAP_NET_BIND_SERVICE";
    }
    return new BadConfiguration(
        settings.origin(setting),
        setting + " = \"" + Addresses.text(address) + "\": " + problem,
        fix);
  }
}
