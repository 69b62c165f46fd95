package dev.joingate.probes.credentials;

import dev.joingate.probes.Text;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One credential and its files. One thread at a time loads it; any thread may read it. */
final class Slot<T> {
  private static final Logger LOG = LoggerFactory.getLogger(CredentialStore.class);

  private final String name;
  private final Function<Reading, T> reader;
  private Reading reading = new Reading();
  private volatile Held<T> held;

  /** Loads for the first time, when a bad file is the operator's to fix and so is thrown. */
  Slot(String name, Function<Reading, T> reader) {
    this.name = name;
    this.reader = reader;
    try {
      held = new Held<>(reader.apply(reading), "");
    } catch (NotYet e) {
      held = new Held<>(null, waiting(e));
    }
  }

  String name() {
    return name;
  }

  Held<T> held() {
    return held;
  }

  boolean isStale() {
    return reading.isStale();
  }

  /** Loads again, keeping the old value if the files are no good. True if a new one was taken. */
  boolean reload() {
    reading = new Reading();
    try {
      held = new Held<>(reader.apply(reading), "");
      String files = reading.files().stream().map(Path::toString).collect(Collectors.joining(", "));
      LOG.info("Took new {} credentials from {}", name, Text.printable(files, 1000));
      return true;
    } catch (NotYet e) {
      refuse(held.value() == null ? waiting(e) : e.getMessage() + "");
    } catch (BadCredentials e) {
      refuse(e.getMessage() + "");
    }
    return false;
  }

  private void refuse(String reason) {
    Held<T> old = held;
    String problem =
        Text.printable(
            old.value() == null ? reason : "keeping the old " + name + " credentials: " + reason,
            1000);
    if (!problem.equals(old.problem())) {
      LOG.warn("{}{}", Character.toUpperCase(problem.charAt(0)), problem.substring(1));
      held = new Held<>(old.value(), problem);
    }
  }

  private String waiting(NotYet absent) {
    return Text.printable("waiting for the " + name + " credentials: " + absent.getMessage(), 1000);
  }
}
