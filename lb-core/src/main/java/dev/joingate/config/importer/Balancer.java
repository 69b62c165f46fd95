package dev.joingate.config.importer;

import java.util.List;

/**
 * All that was read from a file.
 *
 * @param otherListeners what listens on a port and is none of the pools
 * @param notes about what belongs to no pool
 * @param hint where else the control plane's pool may be, if it is not found
 */
record Balancer(
    String product,
    List<Pool> pools,
    List<OtherListener> otherListeners,
    List<Note> notes,
    String hint) {
  private static final int MAX_LINKS = 200_000;
  private static final int MAX_STEPS = 5_000_000;

  /**
   * Something that listens and is no pool, named as a message would name it.
   *
   * @param binds those of its TCP binds that are known and that nothing else may take
   * @param ownPage whether it only tells of the old balancer itself, and so ends with it
   */
  record OtherListener(String title, List<Pool.Bind> binds, boolean ownPage) {
    OtherListener(String title, List<Pool.Bind> binds) {
      this(title, binds, false);
    }
  }

  /** The file's size does not keep binds times pools small. */
  static void checkLinks(Source source, long links) {
    if (links > MAX_LINKS) {
      throw source.problem(
          0,
          "this has too many front ends and pools",
          "Give just the part that serves the control plane.");
    }
  }

  /** Nor does it keep binds times rules small. */
  static void checkSteps(Source source, long steps) {
    if (steps > MAX_STEPS) {
      throw source.problem(
          0,
          "this has too many binds and rules",
          "Give just the part that serves the control plane.");
    }
  }
}
