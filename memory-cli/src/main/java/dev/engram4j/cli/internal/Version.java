package dev.engram4j.cli.internal;

import java.util.Objects;

/** The release that is running. */
public final class Version {
  public static final String CURRENT =
      Objects.requireNonNullElse(
          Version.class.getPackage().getImplementationVersion(), "unpackaged");

  private Version() {}
}
