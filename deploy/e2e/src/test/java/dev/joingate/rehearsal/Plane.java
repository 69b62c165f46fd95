package dev.joingate.rehearsal;

import dev.joingate.config.Distribution;
import dev.joingate.fixture.ControlPlane;
import dev.joingate.fixture.Layout;
import dev.joingate.fixture.Server;
import dev.joingate.fixture.Subnet;
import dev.joingate.fixture.programs.Program;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Keeps one or two real servers running for a shell script, until it is signalled. */
public final class Plane {
  private Plane() {}

  /**
   * With no argument, installs the programs and prints kube-apiserver's and kubectl's paths. With a
   * distribution, and perhaps 2, starts its servers and prints shell variables that describe them.
   */
  public static void main(String[] arguments) {
    java.util.logging.LogManager.getLogManager().reset();
    if (arguments.length == 0) {
      System.err.println("Using " + Program.ETCD.path());
      System.out.println(Program.KUBE_APISERVER.path());
      System.out.println(Program.KUBECTL.path());
      return;
    }
    ControlPlane plane =
        new ControlPlane("rehearsal", Distribution.valueOf(arguments[0].toUpperCase(Locale.ROOT)));
    Server server = plane.found(arguments.length > 1 ? Integer.parseInt(arguments[1]) : 1).get(0);
    Subnet subnet = plane.subnet();
    Layout.Pair admin = pair(server, "admin");
    Layout.Pair renewed = pair(server, "renewed");
    plane.pki().write(plane.pki().admin(), admin);
    plane.pki().write(plane.pki().etcdCa().leaf("renewed-etcd-client").issue(), renewed);
    Map<String, Object> variables = new LinkedHashMap<>();
    variables.put("server", server.address());
    variables.put("api_port", subnet.api());
    variables.put("registration_port", subnet.registration());
    variables.put("etcd_port", subnet.etcd());
    variables.put("server_ca", server.files().serverCa().cert());
    variables.put("admin_cert", admin.cert());
    variables.put("admin_key", admin.key());
    variables.put("etcd_cert", server.files().etcdClient().cert());
    variables.put("etcd_key", server.files().etcdClient().key());
    variables.put("renewed_cert", renewed.cert());
    variables.put("renewed_key", renewed.key());
    variables.put("apiserver_pid", server.apiserver().pid());
    variables.put("second", plane.server(2).address());
    variables.put("second_root", plane.server(2).root());
    // Last, since the script waits for it.
    variables.put("server_root", server.root());
    variables.forEach((name, value) -> System.out.printf("%s='%s'%n", name, value));
    new CompletableFuture<Void>().join();
  }

  private static Layout.Pair pair(Server server, String name) {
    return new Layout.Pair(
        server.root().resolveSibling(name + ".crt"), server.root().resolveSibling(name + ".key"));
  }
}
