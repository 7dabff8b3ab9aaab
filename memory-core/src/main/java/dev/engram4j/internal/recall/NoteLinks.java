package dev.engram4j.internal.recall;

import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.Fact;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the notes that a candidate rests on, and those that a model says have outdated them. */
final class NoteLinks {
  /** Of the notes that outdate one directly, so many are shown: the newest. */
  private static final int MOST_DIRECT = 3;

  private static final int MOST_FOLLOWED = 30;

  /** How far back from a summary the messages that it may repeat are looked for. */
  private static final int SUMMARISED_EPISODES = 500;

  private final Match match;
  private final EpisodeTable episodes;
  private final NoteTable notes;

  NoteLinks(Match match) {
    this.match = match;
    episodes = match.table;
    notes = episodes.statements.notes;
  }

  /**
   * Returns the notes whose matter a candidate may tell of: its own, those of the message that it
   * answers or was drawn from, or those of the conversation that it summarises.
   */
  List<Row> behind(BlockCandidate candidate) {
    Row row = candidate.row();
    if (notes.isEmpty() || row != null) {
      return row == null || row.note() == null ? List.of() : List.of(row);
    }
    Fact fact = candidate.fact();
    IntStream docs = fact == null ? repeatedBy(candidate.doc()) : sourcesOf(fact);
    return docs.mapToObj(notes::rowsOn).flatMap(List::stream).toList();
  }

  /** Returns the notes that outdate a candidate, each with the last of those that followed it. */
  List<Row> outdating(BlockCandidate candidate) {
    // The model keeps a pinned fact current itself, and its message may be about more than that.
    Fact fact = candidate.fact();
    List<Row> own = fact != null && fact.isPinned() ? List.of() : behind(candidate);
    return own.stream()
        .flatMap(this::laterThan)
        .distinct()
        .sorted(byTime().reversed())
        .limit(MOST_DIRECT)
        .flatMap(row -> Stream.of(row, lastAfter(row)))
        .filter(row -> !own.contains(row))
        .distinct()
        .toList();
  }

  private Row lastAfter(Row first) {
    Row last = first;
    for (int step = 0; step < MOST_FOLLOWED; step++) {
      Optional<Row> next = laterThan(last).max(byTime());
      if (next.isEmpty()) {
        break;
      }
      last = next.get();
    }
    return last;
  }

  private Comparator<Row> byTime() {
    return Comparator.comparingLong((Row row) -> episodes.second(row.doc()))
        .thenComparingInt(Row::doc);
  }

  /** Returns the notes that outdate one directly. */
  Stream<Row> laterThan(Row row) {
    return Stream.concat(inConflictWith(row), endingItsFacts(row))
        .filter(other -> episodes.isLater(other.doc(), row.doc()));
  }

  /** A model may end a fact and not link the notes, or the other way round. */
  private Stream<Row> endingItsFacts(Row row) {
    return match.facts.endedFrom(episodes.episode(row.doc()), row.range()).stream()
        .flatMap(fact -> match.corpus.endedBy().apply(fact).stream())
        .map(ending -> episodes.docOf(ending.serial()))
        .flatMap(doc -> notes.rowsOn(doc).stream())
        .filter(this::mayFollow);
  }

  private boolean mayFollow(Row row) {
    return match.mayFollow(row.doc()) && match.isSaidYet(row.doc());
  }

  private Stream<Row> inConflictWith(Row row) {
    return Stream.ofNullable(row.note()).flatMap(notes::inConflictWith).filter(this::mayFollow);
  }

  private IntStream repeatedBy(int doc) {
    if (episodes.episode(doc).isSummary()) {
      return episodes.threads.backFrom(doc).limit(SUMMARISED_EPISODES);
    }
    return IntStream.of(episodes.isAnswer(doc) ? match.before(doc) : doc);
  }

  private IntStream sourcesOf(Fact fact) {
    return fact.origin() == SemanticFact.Origin.APPLICATION
        ? IntStream.empty()
        : fact.episodeIds().stream()
            .flatMap(id -> match.corpus.episodes().apply(id).stream())
            .mapToInt(source -> episodes.docOf(source.serial()));
  }
}
