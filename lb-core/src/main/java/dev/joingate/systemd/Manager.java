package dev.joingate.systemd;

import static org.apiguardian.api.API.Status.INTERNAL;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * What systemd asks of this process, as its environment says. Outside systemd that is nothing.
 *
 * @param notifySocket a path, or {@code @} and an abstract name
 * @param watchdog how long systemd waits for a sign of life
 * @param sockets the listening sockets that it passed on
 */
public record Manager(
    @Nullable String notifySocket, @Nullable Duration watchdog, List<Passed> sockets) {
  public static final Manager NONE = new Manager(null, null, List.of());

  private static final int FIRST_DESCRIPTOR = 3;

  /** A descriptor, and its FileDescriptorName. */
  public record Passed(String name, int descriptor) {}

  public Manager {
    sockets = List.copyOf(sockets);
  }

  public static Manager ofThisProcess() {
    return of(System.getenv(), ProcessHandle.current().pid());
  }

  /** Differs between two processes unless they are in the same unit. */
  @API(status = INTERNAL)
  public static String controlGroup() throws IOException {
    Path file = Path.of("/proc/self/cgroup");
    return Files.exists(file) ? Files.readString(file) : "";
  }

  /** Variables that name another process were meant for an ancestor, and are ignored. */
  static Manager of(Map<String, String> environment, long pid) {
    String self = Long.toString(pid);
    String socket = environment.getOrDefault("NOTIFY_SOCKET", "");
    long micros =
        environment.getOrDefault("WATCHDOG_PID", self).equals(self)
            ? number(environment.get("WATCHDOG_USEC"), 15)
            : 0;
    long count =
        self.equals(environment.get("LISTEN_PID")) ? number(environment.get("LISTEN_FDS"), 3) : 0;
    String[] names = environment.getOrDefault("LISTEN_FDNAMES", "").split(":", -1);
    List<Passed> sockets = new ArrayList<>();
    for (int index = 0; index < count; index++) {
      sockets.add(new Passed(index < names.length ? names[index] : "", FIRST_DESCRIPTOR + index));
    }
    return new Manager(
        socket.matches("[/@].+") ? socket : null,
        micros > 0 ? Duration.ofNanos(micros * 1000) : null,
        sockets);
  }

  private static long number(@Nullable String text, int digits) {
    return text != null && text.matches("[0-9]{1," + digits + "}") ? Long.parseLong(text) : 0;
  }
}
