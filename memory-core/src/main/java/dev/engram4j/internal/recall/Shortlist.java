package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.internal.text.Cue;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * Chooses the episodes that are worth the exact signals, by a rough score that takes a few array
 * reads. Its weights need only be good enough to keep the best hits on the list.
 */
record Shortlist(
    ParsedQuery query,
    EpisodeTable table,
    KeywordMatch keywords,
    MeaningMatch meaning,
    DateMatch dates) {
  // Ten candidates for each hit that is wanted, and four once that makes more than a hundred.
  private static final int LEAST = 40;
  private static final int AMPLE = 100;
  private static final int PER_HIT = 10;
  private static final int PER_HIT_WHEN_AMPLE = 4;

  // The rough score. An episode's own part is its estimated cosine and its keyword score.
  private static final float MEANING = 8;
  private static final float KEYWORDS = 7;

  // The shares of a neighbour's own part: the turn before, and the turns before that and after.
  private static final float PREVIOUS_TURN = 0.4f;
  private static final float FURTHER_TURN = 0.2f;

  private static final float CONVERSATION_KEYWORDS = 3;
  private static final float NAMED_SPEAKER = 2;
  private static final float NAMED_DAY = 3;

  // What the assistant's messages get, and what they get if the query asks for its words.
  private static final float ANSWER = -2;
  private static final float ANSWER_ASKED_FOR = 0.5f;

  /** The most that the asker's own conversation gets, or a long run would fill the list. */
  private static final float MOST_HEAD_START = 2;

  /** Returns docs that may be hits, the most promising first. */
  int[] among(IntPredicate mayHit) {
    long hits = query.profile.limit();
    long wanted =
        Math.max(Math.max(LEAST, Math.min(AMPLE, PER_HIT * hits)), PER_HIT_WHEN_AMPLE * hits);

    int size = (int) Math.min(wanted, table.docs());
    if (size == 0 || !query.wantsMatches()) {
      return new int[0];
    }
    return TopK.among(scores(), size, mayHit);
  }

  private float[] scores() {
    ConversationLinks threads = table.threads;
    float[] ofThread = threadScores();
    float assistant = query.has(Cue.YOUR_WORDS) ? ANSWER_ASKED_FOR : ANSWER;
    float[] own = new float[table.docs()];
    for (int doc = 0; doc < own.length; doc++) {
      own[doc] = MEANING * meaning.estimate(doc) + KEYWORDS * keywords.score(doc);
    }
    float[] scores = new float[own.length];
    for (int doc = 0; doc < own.length; doc++) {
      int before = threads.previous(doc);
      scores[doc] =
          own[doc]
              + PREVIOUS_TURN * at(own, before)
              + FURTHER_TURN * (at(own, threads.previous(before)) + at(own, threads.next(doc)))
              + ofThread[threads.of(doc)]
              + (table.isAnswer(doc) ? assistant : 0);
    }
    addWhatIsNamed(scores);
    return scores;
  }

  private float[] threadScores() {
    float[] scores = new float[table.threads.count()];
    for (int thread = 0; thread < scores.length; thread++) {
      scores[thread] = CONVERSATION_KEYWORDS * keywords.threadScore(thread);
    }
    int current = table.threads.of(query.scope);
    if (current != NONE) {
      double boost = query.profile.conversationBoost();
      scores[current] += Math.min(MOST_HEAD_START, (float) Math.log(boost));
    }
    return scores;
  }

  /** Most queries name no speaker, day or topic, and are spared these passes. */
  private void addWhatIsNamed(float[] scores) {
    for (int doc = 0; keywords.namesAnySpeaker() && doc < scores.length; doc++) {
      scores[doc] += NAMED_SPEAKER * keywords.namesSpeaker(doc);
    }
    for (int doc = 0; dates.namesAnyTime() && doc < scores.length; doc++) {
      scores[doc] += NAMED_DAY * (dates.isWithin(doc) ? 1 : dates.soonAfter(doc));
    }
    Optional<String> topic = query.scope.topic();
    float inTopic = (float) Math.log(query.profile.topicBoost());
    for (int doc = 0; topic.isPresent() && doc < scores.length; doc++) {
      scores[doc] += table.isAbout(doc, topic.get()) ? inTopic : 0;
    }
  }

  private static float at(float[] scores, int doc) {
    return doc == NONE ? 0 : scores[doc];
  }
}
