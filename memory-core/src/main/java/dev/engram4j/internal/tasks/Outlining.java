package dev.engram4j.internal.tasks;

import static java.util.stream.Collectors.toSet;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact.Origin;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.journal.Task.Urgency;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Outline;
import dev.engram4j.internal.store.format.Outline.Section;
import dev.engram4j.internal.store.format.Serials;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.spi.store.Position;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps the {@link Outline} of a long journal near its end. It takes no claim: if instances race,
 * an older outline or none is left, and a reader can tell.
 */
public final class Outlining implements Task {
  /** A journal gets a new outline after this many commits. Fewer are quick to read without one. */
  public static final int COMMITS = 200;

  /** Keeps an import, or a pinned key that is put again and again, from doubling its writes. */
  private static final Duration PAUSE = Duration.ofSeconds(2);

  private final Cache<MemoryScope, Boolean> pausing =
      Caffeine.newBuilder().executor(Runnable::run).expireAfterWrite(PAUSE).build();
  private final Clock clock;

  /**
   * What is read in one hold of the view's lock. Each window's commits are then looked up in a hold
   * of their own, so that writers never wait long.
   */
  private record Start(
      long incarnation,
      Position position,
      Instant erasedAt,
      Section standing,
      Map<MemoryScope, List<Slot>> windows) {}

  public Outlining(Clock clock) {
    this.clock = clock;
  }

  @Override
  public boolean isPending(OwnerJournal journal) {
    return journal.sequence() >= COMMITS
        && journal.readCached(
            state -> {
              long outlined = Serials.sequenceOf(state.progress(OwnerState.OUTLINE));
              return !state.isBlank()
                  && (journal.sequence() - outlined >= COMMITS
                      || state.outlinesOutdatedAt() > outlined);
            });
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    if (urgency == Urgency.LEISURELY && pausing.getIfPresent(journal.owner()) != null) {
      return Optional.of(PAUSE);
    }
    Optional<Start> start =
        journal.readCached(
            state ->
                journal.position().filter(any -> !state.isBlank()).map(at -> start(state, at)));
    start.ifPresent(from -> save(journal, from));
    pausing.put(journal.owner(), true);
    return start.isPresent() && isPending(journal) ? Optional.of(PAUSE) : DONE;
  }

  private Start start(OwnerState state, Position position) {
    Map<MemoryScope, List<Slot>> windows = new HashMap<>();
    state.windows().conversations().forEach(one -> windows.put(one, state.windows().slots(one)));
    return new Start(
        state.incarnation(), position, state.erasures().lastTime(), standing(state), windows);
  }

  private static void save(OwnerJournal journal, Start start) {
    // An erasure in between may move these items, but it also outdates this outline.
    Map<Long, Section> windows = new HashMap<>();
    start
        .windows()
        .forEach(
            (conversation, slots) ->
                windows.merge(
                    Marker.Reach.conversation(conversation),
                    journal.readCached(state -> window(state, slots)),
                    Section::plus));
    Position at = start.position();
    Outline outline =
        new Outline(at.sequence(), at.stamp(), start.erasedAt(), start.standing(), windows);
    byte[] bytes = outline.toBytes();
    delete(journal);
    journal.putBlobs(Map.of(Names.OUTLINE_BLOB, bytes));
    boolean stands =
        journal.upkeep(
            (state, change) -> {
              boolean isSame = state.incarnation() == start.incarnation();
              if (isSame) {
                change.add(new Entry.Progress(OwnerState.OUTLINE, Serials.firstOf(at.sequence())));
              }
              return isSame;
            });
    if (!stands) {
      delete(journal);
    }
  }

  private static void delete(OwnerJournal journal) {
    journal.store().deleteBlobs(journal.name(), List.of(Names.OUTLINE_BLOB));
  }

  private static Section window(OwnerState state, List<Slot> slots) {
    List<Long> serials = slots.stream().map(Slot::serial).toList();
    Set<Long> needed = new HashSet<>(serials);
    for (Slot slot : slots) {
      needed.add(slot.episode());
    }
    return new Section(serials, List.copyOf(state.commits().holding(needed).keySet()));
  }

  /** Names the pinned facts, and the facts that may hide one from an agent. */
  private Section standing(OwnerState state) {
    Instant now = clock.instant();
    List<FactHistory> open =
        state.facts().lives().stream()
            .filter(life -> life.fact().validUntil().map(now::isBefore).orElse(true))
            .toList();
    Set<FactKey> pinned =
        open.stream().filter(life -> life.fact().isPinned()).map(Outlining::keyOf).collect(toSet());
    List<Long> serials =
        open.stream()
            .filter(life -> pinned.contains(keyOf(life)))
            .flatMap(Outlining::decisive)
            .map(FactChange::serial)
            .toList();
    Set<Long> needed = new HashSet<>(serials);

    return new Section(serials, List.copyOf(state.commits().holding(needed).keySet()));
  }

  private static FactKey keyOf(FactHistory life) {
    return FactKey.of(null, life.fact().subject(), life.fact().key());
  }

  /** Leaves out the mere repetitions of a fact, unless they are what keeps it from expiring. */
  private static Stream<FactChange> decisive(FactHistory life) {
    List<FactChange> all = life.changes();
    Stream<FactChange> kept =
        all.stream().anyMatch(change -> change.expiresAt() != null)
            ? all.stream()
            : Stream.of(
                    all.stream().findFirst(),
                    all.stream()
                        .filter(change -> change.serial() == life.fact().serial())
                        .findAny(),
                    last(all.stream().filter(FactChange::asserts)),
                    last(all.stream().filter(Outlining::setsPin)))
                .flatMap(Optional::stream);
    return Stream.concat(kept, Stream.ofNullable(life.ending())).distinct();
  }

  private static boolean setsPin(FactChange change) {
    return !change.asserts() || (change.pinned() && change.origin() == Origin.APPLICATION);
  }

  private static Optional<FactChange> last(Stream<FactChange> changes) {
    return changes.reduce((earlier, later) -> later);
  }
}
