package dev.joingate.doctor;

import dev.joingate.probes.Text;

/** Something that doctor could not look at, and so says nothing about. */
public record Unchecked(String id, String why, String enable) {
  private static final int LONGEST = 500;

  public Unchecked {
    why = Text.printable(why, LONGEST);
    enable = Text.printable(enable, LONGEST);
  }
}
