package dev.engram4j.testing;

import dev.engram4j.Engram;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Slice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Reads all that a scope has recorded, oldest first. */
public final class Recorded {
  private Recorded() {}

  public static List<EpisodicEntry> episodes(Engram memory, MemoryScope scope) {
    Slice<EpisodicEntry> page = memory.episodes(scope).list(1_000);
    List<EpisodicEntry> all = new ArrayList<>(page.items());
    while (page.next().isPresent()) {
      page = memory.episodes(scope).list(1_000, page.next().get());
      all.addAll(page.items());
    }
    Collections.reverse(all);
    return all;
  }

  public static List<String> texts(Engram memory, MemoryScope scope) {
    return episodes(memory, scope).stream().map(EpisodicEntry::text).toList();
  }
}
