package dev.joingate.daemon;

import static org.apiguardian.api.API.Status.INTERNAL;

import java.util.List;
import org.apiguardian.api.API;

/**
 * How a daemon was started.
 *
 * @param arguments its whole command line, which an upgrade repeats
 * @param takeOver it takes the place of a daemon that runs already, if one does
 */
@API(status = INTERNAL)
public record Launch(List<String> arguments, boolean takeOver) {
  static final Launch PLAIN = new Launch(List.of(), false);

  public Launch {
    arguments = List.copyOf(arguments);
  }
}
