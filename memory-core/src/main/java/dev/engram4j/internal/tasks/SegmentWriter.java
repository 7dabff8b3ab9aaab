package dev.engram4j.internal.tasks;

import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Embeddings;
import dev.engram4j.internal.journal.BoundedSearchIndex.Coverage;
import dev.engram4j.internal.journal.Indexable;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.memory.StoredVectors;
import dev.engram4j.internal.recall.Cards;
import dev.engram4j.internal.recall.Instructions;
import dev.engram4j.internal.recall.SearchIndex;
import dev.engram4j.internal.store.format.Deflated;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Packing;
import dev.engram4j.internal.store.format.Segment;
import dev.engram4j.internal.store.format.Serials;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes the blobs of a segment. Its cards come from a search index of its own, so the owner's need
 * not be built.
 *
 * @param vectors null if there is no embedder
 */
record SegmentWriter(@Nullable VectorWriter vectors) {
  /** Cards are written although indexing has yet to reach this share of the memories. */
  private static final double MAY_LACK = 0.1;

  /**
   * What a segment is made of.
   *
   * @param shown its episodes and asserted facts, apart from what is withheld
   * @param indexed the serial up to which vectors are stored
   */
  record Stock(
      long incarnation,
      NavigableMap<Long, List<Entry>> commits,
      List<Indexable> shown,
      long indexed) {}

  record Sealed(Segment segment, Map<String, byte[]> blobs) {}

  private record Indexed(SearchIndex index, Calibration calibration, LongPredicate isComplete) {}

  Stock source(OwnerState state, NavigableMap<Long, List<Entry>> commits) {
    List<Indexable> shown =
        Indexable.at(
            state,
            commits.values().stream()
                .flatMap(List::stream)
                .filter(
                    entry ->
                        entry instanceof Episode
                            || (entry instanceof FactChange fact && fact.asserts()))
                .map(entry -> ((MemoryEntry) entry).serial())
                .distinct()
                .sorted());
    return new Stock(state.incarnation(), commits, shown, indexedUpTo(state));
  }

  /**
   * Returns a test for the segments whose cards are not those that could be made now. An instance
   * without an embedder, such as a command, leaves alone those of one that has.
   */
  Predicate<Segment> lacksCards(OwnerState state) {
    String kind = state.checkpoint().segments().isEmpty() ? "" : kind();
    long indexed = indexedUpTo(state);
    boolean mayReplace =
        kind.isEmpty() || vectors != null || !state.hasProgress(Embeddings::isTask);
    return segment ->
        !kind.isEmpty()
            && !segment.cards().equals(kind)
            && reaches(indexed, segment.last())
            && (mayReplace || segment.cards().isEmpty());
  }

  /** Returns the serials of the episodes that may bear on how to answer. */
  List<Long> standingIn(OwnerJournal journal, Stock source) {
    List<Indexable> said = source.shown().stream().filter(Indexable::mayHaveSentences).toList();
    Stock theirs = new Stock(source.incarnation(), source.commits(), said, source.indexed());
    return Instructions.sourcesIn(indexOf(journal, theirs).index());
  }

  Sealed make(OwnerJournal journal, Stock source) {
    Indexed built = indexOf(journal, source);
    long lacking =
        source.shown().stream().filter(item -> !built.isComplete().test(item.serial())).count();
    boolean hasCards =
        known().filter(built.calibration()::equals).isPresent()
            && (reaches(source.indexed(), source.commits().lastKey())
                || lacking <= MAY_LACK * source.shown().size());
    Segment segment =
        new Segment(
            source.commits().firstKey(),
            source.commits().lastKey(),
            Names.random(),
            SegmentPlanner.sizeOf(source.commits()),
            hasCards ? kind() : "",
            Instructions.sourcesIn(built.index()));
    Map<String, byte[]> blobs = new HashMap<>();
    blobs.put(
        segment.commitsBlob(), Deflated.write(out -> Packing.writeCommits(source.commits(), out)));
    if (hasCards) {
      blobs.put(segment.cardsBlob(), Cards.toBytes(built.index(), built.isComplete()));
    }
    return new Sealed(segment, blobs);
  }

  private Indexed indexOf(OwnerJournal journal, Stock source) {
    Calibration calibration = vectors == null ? Calibration.ofWords() : vectors.calibrator().get();
    SearchIndex index = new SearchIndex(calibration);
    for (Indexable item : source.shown()) {
      if (item.source() instanceof Episode episode) {
        index.add(episode);
      } else {
        index.addFact(item.serial(), item.text());
      }
    }
    return new Indexed(
        index,
        calibration,
        vectors == null ? any -> true : attach(journal, vectors.embeddings(), source, index));
  }

  /** Returns a test for the serials that have got all their vectors. */
  private static LongPredicate attach(
      OwnerJournal journal, Embeddings embeddings, Stock source, SearchIndex index) {
    StoredVectors stored =
        StoredVectors.read(
            journal,
            embeddings,
            StoredVectors.ALL,
            source.shown().stream().filter(item -> item.serial() <= source.indexed()).toList());
    stored.of(Coverage.SENTENCES).forEach(index::attachSentences);
    stored.of(Coverage.WHOLE).forEach(index::attach);
    return stored::has;
  }

  private long indexedUpTo(OwnerState state) {
    if (vectors == null) {
      return Long.MAX_VALUE;
    }
    Embeddings embeddings = vectors.embeddings();
    long done =
        Math.min(state.progress(embeddings.task()), state.progress(embeddings.sentenceTask()));
    return done >= state.lastSerial() ? Long.MAX_VALUE : done;
  }

  private static boolean reaches(long serial, long commit) {
    return serial >= Serials.firstOf(commit + 1) - 1;
  }

  /** Returns the kind of cards that are made here, or empty until the embedder is calibrated. */
  private String kind() {
    String embedderId = vectors == null ? "" : vectors.embeddings().id();
    return known().map(calibration -> Cards.kind(embedderId, calibration)).orElse("");
  }

  private Optional<Calibration> known() {
    return vectors == null ? Optional.of(Calibration.ofWords()) : vectors.calibrator().known();
  }
}
