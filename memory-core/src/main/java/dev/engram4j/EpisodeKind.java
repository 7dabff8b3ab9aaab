package dev.engram4j;

import dev.engram4j.internal.support.Limits;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What sort of thing an episode is. The set is open: {@link #of} names any other kind. */
public final class EpisodeKind {
  /** Something said, with no more specific kind. */
  public static final EpisodeKind MESSAGE = new EpisodeKind("message");

  /** Something that happened. */
  public static final EpisodeKind EVENT = new EpisodeKind("event");

  /** A choice that was made. */
  public static final EpisodeKind DECISION = new EpisodeKind("decision");

  /** A liking or a standing wish. */
  public static final EpisodeKind PREFERENCE = new EpisodeKind("preference");

  /** A statement that puts an earlier one right. */
  public static final EpisodeKind CORRECTION = new EpisodeKind("correction");

  /** An agent's call of a tool. */
  public static final EpisodeKind TOOL_CALL = new EpisodeKind("tool_call");

  /** What came of a call, an attempt or a run. */
  public static final EpisodeKind OUTCOME = new EpisodeKind("outcome");

  /** A model's summary of a conversation. It is erased with any episode of that conversation. */
  public static final EpisodeKind SUMMARY = new EpisodeKind("summary");

  private final String name;

  private EpisodeKind(String name) {
    this.name = name;
  }

  /** Returns the kind with this name, ignoring letter case. */
  public static EpisodeKind of(String name) {
    return new EpisodeKind(Limits.id("episode kind", name).toLowerCase(Locale.ROOT));
  }

  /** Returns the name, in lower case. */
  public String name() {
    return name;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EpisodeKind that && name.equals(that.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}
