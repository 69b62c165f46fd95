package dev.joingate.config.importer;

import java.util.List;

/**
 * All that was read from a file.
 *
 * @param notes about what belongs to no pool
 * @param hint where else the control plane's pool may be, if it is not found
 */
record Balancer(String product, List<Pool> pools, List<Note> notes, String hint) {
  private static final int MAX_LINKS = 200_000;

  /** Binds times pools is the one product that the file's size does not keep small. */
  static void checkLinks(Source source, long links) {
    if (links > MAX_LINKS) {
      throw source.problem(
          0,
          "this has too many front ends and pools",
          "Give just the part that serves the control plane.");
    }
  }
}
