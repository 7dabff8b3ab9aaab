package dev.engram4j.internal.recall;

import dev.engram4j.MemoryScope;
import dev.engram4j.RecallProfile;
import java.util.Comparator;
import java.util.PriorityQueue;

/**
 * Chooses the episodes that are worth the exact signals, by a rough score that takes a few array
 * reads. Its weights need only be good enough to keep the best hits among the first hundred.
 */
final class Shortlist {
  private static final int LEAST = 100;
  private static final int PER_HIT = 4;

  private Shortlist() {}

  /** Returns slots that may be hits, the most promising first. */
  static int[] of(Match match) {
    EpisodeTable table = match.table;
    RecallProfile profile = match.inquiry.question().profile();
    MemoryScope scope = match.inquiry.question().scope();
    long size = Math.max(LEAST, (long) PER_HIT * profile.limit());
    int currentThread = table.threads().of(scope);
    float inThread = (float) Math.log(profile.conversationBoost());
    float inTopic = scope.topic().isPresent() ? (float) Math.log(profile.topicBoost()) : 0;
    float assistant = match.inquiry.has(Inquiry.Cue.YOUR_WORDS) ? 0.5f : -2;

    float[] own = new float[table.slots()];
    for (int slot = 0; slot < own.length; slot++) {
      own[slot] = 8 * match.meaning.estimate(slot) + 7 * match.keywords.score(slot);
    }
    PriorityQueue<Entry> best = new PriorityQueue<>(Comparator.comparingDouble(Entry::score));
    float bar = Float.NEGATIVE_INFINITY;
    // Newest first, so that of equal episodes the newer ones stay.
    for (int slot = own.length - 1; slot >= 0; slot--) {
      int before = match.before(slot);
      float score =
          own[slot]
              + 0.4f * at(own, before)
              + 0.2f * (at(own, match.before(before)) + at(own, match.after(slot)))
              + 3 * match.keywords.threadScore(slot)
              + 2 * match.keywords.namesSpeaker(slot)
              + (match.dates.isWithin(slot) ? 3 : 3 * match.dates.soonAfter(slot))
              + (table.isAssistant(slot) ? assistant : 0)
              + (table.threads().of(slot) == currentThread ? inThread : 0);
      if (score + inTopic <= bar || !table.isLive(slot)) {
        continue;
      }
      score += table.episode(slot).scope().topic().equals(scope.topic()) ? inTopic : 0;
      if (score > bar && match.mayHit(slot)) {
        best.add(new Entry(slot, score));
        if (best.size() > size) {
          best.remove();
          bar = best.element().score();
        }
      }
    }
    int[] slots = new int[best.size()];
    for (int i = slots.length - 1; i >= 0; i--) {
      slots[i] = best.remove().slot();
    }
    return slots;
  }

  private static float at(float[] scores, int slot) {
    return slot == Threads.NONE ? 0 : scores[slot];
  }

  private record Entry(int slot, float score) {}
}
