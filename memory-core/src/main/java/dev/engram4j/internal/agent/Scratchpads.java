package dev.engram4j.internal.agent;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Limits;
import java.util.List;
import java.util.NavigableMap;

/**
 * A run's scratchpad is the latest episode of this kind in its conversation. The digest shows it,
 * and recall never does, so that no run takes another's plan for its own.
 */
public final class Scratchpads {
  public static final int MAX_CHARS = 4_000;

  private static final EpisodeKind KIND = EpisodeKind.of("scratchpad");

  private Scratchpads() {}

  public static EpisodeDraft of(String text) {
    return EpisodeDraft.assistant(Limits.text("scratchpad", text, MAX_CHARS)).kind(KIND);
  }

  /** Returns the versions of a conversation's scratchpad that may repeat one of its episodes. */
  public static List<Episode> writtenAfter(
      Episode source, NavigableMap<Long, Episode> conversationByPlace) {
    return conversationByPlace.tailMap(source.place(), false).values().stream()
        .filter(Scratchpads::is)
        .toList();
  }

  public static boolean is(EpisodicEntry episode) {
    return episode.kind().equals(KIND);
  }
}
