package dev.engram4j.internal.recall;

import dev.engram4j.MemoryScope;
import dev.engram4j.RecallProfile;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.IntPredicate;

/**
 * Chooses the episodes that are worth the exact signals, by a rough score that takes a few array
 * reads. Its weights need only be good enough to keep the best hits on the list.
 */
record Shortlist(
    Inquiry inquiry,
    EpisodeTable table,
    KeywordMatch keywords,
    MeaningMatch meaning,
    DateMatch dates) {
  // Ten candidates for each hit that is wanted, and four once that makes more than a hundred.
  private static final int LEAST = 40;
  private static final int AMPLE = 100;
  private static final int PER_HIT = 10;
  private static final int PER_HIT_WHEN_AMPLE = 4;

  /** Any more, and a long run would fill the list with its own steps. */
  private static final float MOST_HEAD_START = 2;

  /** Returns slots that may be hits, the most promising first. */
  int[] among(IntPredicate mayHit) {
    Threads threads = table.threads();
    RecallProfile profile = inquiry.question().profile();
    MemoryScope scope = inquiry.question().scope();
    long hits = profile.limit();
    long size =
        Math.max(Math.max(LEAST, Math.min(AMPLE, PER_HIT * hits)), PER_HIT_WHEN_AMPLE * hits);
    int currentThread = threads.of(scope);
    float inThread = Math.min(MOST_HEAD_START, (float) Math.log(profile.conversationBoost()));
    float inTopic = scope.topic().isPresent() ? (float) Math.log(profile.topicBoost()) : 0;
    float assistant = inquiry.has(Inquiry.Cue.YOUR_WORDS) ? 0.5f : -2;

    float[] own = new float[table.slots()];
    for (int slot = 0; slot < own.length; slot++) {
      own[slot] = 8 * meaning.estimate(slot) + 7 * keywords.score(slot);
    }
    PriorityQueue<Entry> best = new PriorityQueue<>(Comparator.comparingDouble(Entry::score));
    float bar = Float.NEGATIVE_INFINITY;
    // Newest first, so that of equal episodes the newer ones stay.
    for (int slot = own.length - 1; slot >= 0; slot--) {
      int before = threads.previous(slot);
      float score =
          own[slot]
              + 0.4f * at(own, before)
              + 0.2f * (at(own, threads.previous(before)) + at(own, threads.next(slot)))
              + 3 * keywords.threadScore(slot)
              + 2 * keywords.namesSpeaker(slot)
              + (dates.isWithin(slot) ? 3 : 3 * dates.soonAfter(slot))
              + (table.isAnswer(slot) ? assistant : 0)
              + (threads.of(slot) == currentThread ? inThread : 0);
      if (score + inTopic <= bar || !table.isLive(slot)) {
        continue;
      }
      score +=
          inTopic != 0 && table.episode(slot).scope().topic().equals(scope.topic()) ? inTopic : 0;
      if (score > bar && mayHit.test(slot)) {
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
