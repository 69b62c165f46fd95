package dev.joingate.systemd;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class ManagerTest {
  @Test
  void readsWhatSystemdSetsForThisProcess() {
    Map<String, String> environment =
        Map.of(
            "NOTIFY_SOCKET",
            "@notify",
            "WATCHDOG_USEC",
            "10000000",
            "WATCHDOG_PID",
            "7",
            "LISTEN_PID",
            "7",
            "LISTEN_FDS",
            "2",
            "LISTEN_FDNAMES",
            "registration:api");

    assertThat(Manager.of(environment, 7))
        .isEqualTo(
            new Manager(
                "@notify",
                Duration.ofSeconds(10),
                List.of(new Manager.Passed("registration", 3), new Manager.Passed("api", 4))));
    assertThat(Manager.of(environment, 8)).isEqualTo(new Manager("@notify", null, List.of()));
  }

  @Test
  void ignoresWhatItCannotRead() {
    assertThat(Manager.of(Map.of(), 7)).isEqualTo(Manager.NONE);
    assertThat(
            Manager.of(
                Map.of(
                    "NOTIFY_SOCKET",
                    "vsock:2:1",
                    "WATCHDOG_USEC",
                    "-1",
                    "LISTEN_PID",
                    "7",
                    "LISTEN_FDS",
                    "many"),
                7))
        .isEqualTo(Manager.NONE);
  }
}
