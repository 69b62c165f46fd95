package dev.joingate.admin;

import java.util.Objects;

/** This build's version. */
public final class Version {
  public static final String NUMBER =
      Objects.requireNonNullElse(
          Version.class.getPackage().getImplementationVersion(), "unpackaged");

  private Version() {}
}
