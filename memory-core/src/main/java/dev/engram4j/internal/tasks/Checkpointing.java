package dev.engram4j.internal.tasks;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.CheckpointHead;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Segments;
import dev.engram4j.internal.journal.Segments.Pace;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Segment;
import dev.engram4j.internal.store.format.Serials;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Keeps the checkpoint of a long journal near its end: first the segments, a step each, and then
 * the head and the outline. It takes no claim. If instances race, an older head or none is left,
 * which costs a load only time.
 */
final class Checkpointing implements Task {
  /** Keeps an import, or a deadline that erases with every turn, from multiplying its writes. */
  private static final Duration PAUSE = Duration.ofSeconds(10);

  private final Cache<MemoryScope, Boolean> pausing =
      Caffeine.newBuilder().executor(Runnable::run).expireAfterWrite(PAUSE).build();

  /**
   * The blobs that a step may have left unnamed, and that an erasure may have come too early for.
   */
  private final Map<MemoryScope, List<String>> unconfirmed = new ConcurrentHashMap<>();

  private final Pace pace;
  private final SegmentWriter writer;
  private final Clock clock;

  private record Top(
      long incarnation, long outlinedBefore, CheckpointHead head, Outliner outliner) {}

  Checkpointing(Pace pace, SegmentWriter writer, Clock clock) {
    this.pace = pace;
    this.writer = writer;
    this.clock = clock;
  }

  @Override
  public boolean isPending(OwnerJournal journal) {
    return unconfirmed.containsKey(journal.owner())
        || journal.readCached(
            state ->
                !state.isBlank() && (isHeadDue(journal, state) || planner(journal, state).isDue()));
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    deleteUnconfirmed(journal, true);
    if (urgency == Urgency.LEISURELY && pausing.getIfPresent(journal.owner()) != null) {
      return Optional.of(PAUSE);
    }
    Optional<SegmentWriter.Stock> source =
        journal.readCached(
            state ->
                planner(journal, state)
                    .next()
                    .filter(any -> urgency != Urgency.CLOSING)
                    .map(commits -> writer.source(state, commits)));
    if (source.isPresent()) {
      saveSegment(journal, source.get());
      return AGAIN;
    }
    if (journal.readCached(state -> !state.isBlank() && isHeadDue(journal, state))) {
      List<Long> standing =
          writer.standingIn(
              journal,
              journal.readCached(state -> writer.source(state, planner(journal, state).last())));
      journal
          .readCached(state -> top(journal, state, standing))
          .ifPresent(top -> saveTop(journal, top));
    }
    pausing.put(journal.owner(), true);
    return isPending(journal) ? Optional.of(PAUSE) : DONE;
  }

  private SegmentPlanner planner(OwnerJournal journal, OwnerState state) {
    return new SegmentPlanner(
        state, journal.sequence(), pace, writer.lacksCards(state).or(state.checkpoint()::isSpoilt));
  }

  private boolean isHeadDue(OwnerJournal journal, OwnerState state) {
    long covered = state.outlined();
    Segments checkpoint = state.checkpoint();
    return journal.sequence() - covered >= 2L * pace.commits()
        || checkpoint.extendedAt() > covered
        || (covered > 0
            && (state.outlinesOutdatedAt() > covered
                || checkpoint.isSpoilt(Names.HEAD_BLOB)
                || journal.lacksOutline()));
  }

  private void saveSegment(OwnerJournal journal, SegmentWriter.Stock source) {
    SegmentWriter.Sealed made = writer.make(journal, source);
    Segment segment = made.segment();
    List<Segment> replaced = journal.readCached(state -> state.checkpoint().overlapping(segment));
    unconfirmed.put(
        journal.owner(),
        Stream.concat(Stream.of(segment), replaced.stream())
            .flatMap(one -> one.blobs().stream())
            .toList());
    journal.putBlobs(made.blobs());
    boolean stands =
        journal.upkeep(
            (state, change) -> {
              boolean isUntouched =
                  state.incarnation() == source.incarnation()
                      && state.commits().from(0).keySet().containsAll(source.commits().keySet());
              if (isUntouched) {
                change.add(segment);
              }
              return isUntouched;
            });
    deleteUnconfirmed(journal, !stands);
  }

  private void deleteUnconfirmed(OwnerJournal journal, boolean mayHoldErased) {
    List<String> blobs = unconfirmed.getOrDefault(journal.owner(), List.of());
    List<String> unnamed =
        journal.readCached(
            state -> blobs.stream().filter(key -> !state.needsCheckpointBlob(key)).toList());
    if (!unnamed.isEmpty()) {
      journal.store().deleteBlobs(journal.name(), unnamed);
      if (mayHoldErased) {
        journal.store().scrub();
      }
    }
    unconfirmed.remove(journal.owner());
  }

  private Optional<Top> top(OwnerJournal journal, OwnerState state, List<Long> standing) {
    return journal
        .head()
        .filter(any -> !state.isBlank())
        .map(
            head ->
                new Top(
                    state.incarnation(),
                    state.outlined(),
                    head,
                    new Outliner(state, head.position(), standing, clock.instant())));
  }

  private void saveTop(OwnerJournal journal, Top top) {
    long sequence = top.head().position().sequence();
    Map<String, byte[]> blobs =
        Map.of(
            Names.HEAD_BLOB,
            top.head().toBytes(),
            Names.OUTLINE_BLOB,
            top.outliner().outline(journal).toBytes(),
            Names.frontBlob(sequence),
            top.outliner().front());
    unconfirmed.put(
        journal.owner(),
        Stream.concat(blobs.keySet().stream(), Stream.of(Names.frontBlob(top.outlinedBefore())))
            .toList());
    // A store never overwrites a blob.
    journal.store().deleteBlobs(journal.name(), blobs.keySet());
    journal.putBlobs(blobs);
    boolean isCurrent =
        journal.upkeep(
            (state, change) -> {
              boolean isSame = state.incarnation() == top.incarnation();
              if (isSame) {
                change.add(new Entry.Progress(OwnerState.OUTLINE, Serials.firstOf(sequence)));
                state.checkpoint().mended(Names.HEAD_BLOB);
                journal.lacksOutline(false);
              }
              return isSame && state.outlinesOutdatedAt() <= sequence;
            });
    deleteUnconfirmed(journal, !isCurrent);
  }
}
