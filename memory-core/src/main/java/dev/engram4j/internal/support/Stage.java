package dev.engram4j.internal.support;

import dev.engram4j.admin.ProgressListener;

/** Counts the units of one stage of a job, and tells a listener. */
public final class Stage {
  private final ProgressListener listener;
  private final String name;
  private final long total;
  private long done;

  private Stage(ProgressListener listener, String name, long total) {
    this.listener = listener;
    this.name = name;
    this.total = total;
  }

  /** Announces a stage that is complete after {@code total} units. */
  public static Stage begin(ProgressListener listener, String name, long total) {
    listener.progressed(name, 0, total);
    return new Stage(listener, name, total);
  }

  /** Reports that more units are done. Zero tells the listener only that work goes on. */
  public void advance(long units) {
    done += units;
    listener.progressed(name, done, total);
  }
}
