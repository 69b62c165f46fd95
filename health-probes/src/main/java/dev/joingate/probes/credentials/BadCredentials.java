package dev.joingate.probes.credentials;

import java.nio.file.Path;

/** A credential file that is there but cannot be used. No part of this quotes the file. */
public final class BadCredentials extends RuntimeException {
  private final Path file;
  private final String problem;
  private final String fix;

  BadCredentials(Path file, String problem, String fix) {
    super(file + ": " + problem + "; " + fix, null, false, false);
    this.file = file;
    this.problem = problem;
    this.fix = fix;
  }

  public Path file() {
    return file;
  }

  /** What is wrong, as a lower-case clause. */
  public String problem() {
    return problem;
  }

  /** What to do, as a lower-case imperative. */
  public String fix() {
    return fix;
  }
}
