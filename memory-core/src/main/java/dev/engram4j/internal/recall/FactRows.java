package dev.engram4j.internal.recall;

import dev.engram4j.internal.facts.Fact;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A reader's current facts in primitive arrays, in the order of their list. That list seldom
 * changes between recalls, so this spares each of them a walk over every fact.
 */
final class FactRows {
  final List<Fact> facts;

  /** Each fact's doc in the {@link FactTable}, or {@link DocTable#NONE}. */
  final int[] docs;

  /** The millisecond at which each was last stated. */
  final long[] moments;

  final BitSet pinned = new BitSet();
  private final Map<String, List<Fact>> singleValued = new HashMap<>();

  FactRows(List<Fact> facts, FactTable table) {
    this.facts = facts;
    docs = new int[facts.size()];
    moments = new long[docs.length];
    for (int i = 0; i < docs.length; i++) {
      Fact fact = facts.get(i);
      docs[i] = table.docOf(fact.serial());
      moments[i] = fact.time().toEpochMilli();
      pinned.set(i, fact.isPinned());
      for (String id : fact.singleValued() ? fact.episodeIds() : List.<String>of()) {
        singleValued.computeIfAbsent(id, unused -> new ArrayList<>()).add(fact);
      }
    }
  }

  /** Returns the facts that an episode stated as their key's only value. */
  List<Fact> singleValuedFrom(String episodeId) {
    return singleValued.getOrDefault(episodeId, List.of());
  }
}
