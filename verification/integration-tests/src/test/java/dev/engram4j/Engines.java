package dev.engram4j;

import dev.engram4j.internal.engine.Engine;
import dev.engram4j.internal.journal.Segments;
import dev.engram4j.spi.store.Store;
import java.time.Duration;

/** Opens a memory on a store that a test made. */
public final class Engines {
  private Engines() {}

  /** Shortens the time after which a call of the application's code counts as hung. */
  public static void limitCalls(EngramBuilder builder, Duration limit) {
    builder.callLimit(limit);
  }

  /** Has a checkpoint made after so many commits, with segments of so many items. */
  public static void checkpointAfter(EngramBuilder builder, int commits, int items) {
    builder.pace(new Segments.Pace(commits, items));
  }

  public static Engram open(EngramBuilder builder, Store store) {
    return Engine.open(builder.settings(), store);
  }
}
