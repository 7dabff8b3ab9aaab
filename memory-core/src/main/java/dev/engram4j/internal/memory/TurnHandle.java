package dev.engram4j.internal.memory;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.Turn;
import java.util.List;

/** A turn as callers hold it, with what takes it back. */
public record TurnHandle(String id, List<EpisodicEntry> episodes, Runnable retraction)
    implements Turn {
  @Override
  public void retract() {
    retraction.run();
  }

  @Override
  public String toString() {
    return "Turn[id=" + id + ", episodes=" + episodes.size() + "]";
  }
}
