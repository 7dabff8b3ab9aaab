package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.VisibleFacts;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The sentences of an owner's facts. */
final class FactTable extends DocTable<String> {

  private static final int DOC_BYTES = 21;

  /** The sentences that a search has needed. Searches run side by side. */
  private final Map<Integer, SentenceFeatures> sentences = new ConcurrentHashMap<>();

  private volatile @Nullable FactRows lastRows;

  void add(long serial, String text, @Nullable Card card) {
    lastRows = null;
    int doc = append(serial, text);
    if (card != null) {
      take(doc, card);
      return;
    }
    for (Word word : Words.of(text)) {
      if (!word.is(Trait.STOP)) {
        postings.add(word.term(), doc);
      }
    }
  }

  @Override
  void remove(int doc) {
    super.remove(doc);
    lastRows = null;
    sentences.remove(doc);
  }

  /** Returns a table of the same facts without gaps. */
  FactTable compacted() {
    FactTable copy = new FactTable();
    for (int doc = 0; doc < docs(); doc++) {
      if (isLive(doc)) {
        copy.add(serial(doc), item(doc), cardIfDormant(doc));
      }
      Vectors kept = vectorsAtHand(doc);
      if (kept != null) {
        copy.attach(copy.docs() - 1, kept);
      }
    }
    copy.postings.settle();
    return copy;
  }

  /** Returns a fact's sentence, ready to be compared with statements. */
  SentenceFeatures sentence(Fact fact, Calibration calibration) {
    int doc = docOf(fact.serial());
    SentenceFeatures known = sentences.get(doc);
    if (known != null) {
      return known;
    }
    SentenceFeatures sentence =
        new SentenceFeatures(fact.text(), Words.of(fact.text()), List.of(), calibration);
    Vectors own = doc == NONE ? null : vectors(doc);
    if (own != null) {
      sentence.attach(own, 0, calibration);
      sentences.put(doc, sentence);
    }
    return sentence;
  }

  /** Returns, for each doc, a bit for each of some terms that it holds. */
  int[] held(List<Term> terms) {
    int[] held = new int[docs()];
    for (int t = 0; t < terms.size(); t++) {
      int[] list = postings.of(terms.get(t).word().term());
      for (int i = 1; i <= list[0]; i++) {
        held[Postings.doc(list[i])] |= 1 << t;
      }
    }
    return held;
  }

  /** Returns the rows of some facts, which are those of the last search if they are the same. */
  @SuppressWarnings("ReferenceEquality") // The ledger hands out one object until its facts change.
  FactRows rowsOf(VisibleFacts facts) {
    FactRows known = lastRows;
    if (known == null || known.visible != facts) {
      known = new FactRows(facts, this);
      lastRows = known;
    }
    return known;
  }

  long weight() {
    return weight(DOC_BYTES) + (long) SentenceFeatures.OBJECT_BYTES * sentences.size();
  }
}
