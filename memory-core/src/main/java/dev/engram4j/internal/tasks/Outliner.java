package dev.engram4j.internal.tasks;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact.Origin;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Segments;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Note;
import dev.engram4j.internal.store.format.Outline;
import dev.engram4j.internal.store.format.Outline.Section;
import dev.engram4j.internal.store.format.Segment;
import dev.engram4j.internal.store.format.Serials;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.SortedMaps;
import dev.engram4j.internal.text.RolePlay;
import dev.engram4j.spi.store.Position;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Makes the {@link Outline} of a journal. It starts under one hold of the view's lock. Each
 * window's commits are then looked up in a hold of their own, so that writers never wait long.
 */
final class Outliner {
  /** How many of the newest episodes a glimpse has. */
  private static final int NEWEST = 40;

  /** The most older episodes that it has for their instructions. Each may cost it a read. */
  private static final int MOST_STANDING = 24;

  private final Position position;
  private final Instant erasedAt;
  private final Section standing;
  private final Map<MemoryScope, List<Slot>> windows = new HashMap<>();

  Outliner(OwnerState state, Position position, Instant now) {
    this.position = position;
    this.erasedAt = state.erasures().lastTime();
    this.standing = standing(state, now);
    state.windows().conversations().forEach(one -> windows.put(one, state.windows().slots(one)));
  }

  Outline finish(OwnerJournal journal) {
    // An erasure in between may move these items, but it also outdates this outline.
    Map<Long, Section> sections = new HashMap<>();
    windows.forEach(
        (conversation, slots) ->
            sections.merge(
                Marker.Reach.conversation(conversation),
                journal.readCached(state -> window(state, slots)),
                Section::plus));
    return new Outline(position.sequence(), position.stamp(), erasedAt, standing, sections);
  }

  private static Section window(OwnerState state, List<Slot> slots) {
    List<Long> serials = slots.stream().map(Slot::serial).toList();
    Set<Long> needed = new HashSet<>(serials);
    for (Slot slot : slots) {
      needed.add(slot.episode());
    }
    return new Section(serials, List.copyOf(state.commits().holding(needed).keySet()));
  }

  /** Names the episodes of a glimpse with their notes and their facts, and the pinned facts. */
  private static Section standing(OwnerState state, Instant now) {
    List<Episode> episodes = episodes(state);
    Set<FactChange> stated =
        episodes.stream().flatMap(one -> state.sources().statedIn(one).stream()).collect(toSet());
    List<Long> serials =
        Stream.<Stream<? extends MemoryEntry>>of(
                episodes.stream(),
                episodes.stream().flatMap(one -> state.notes().on(one).stream()),
                stated.stream(),
                lives(state, stated, now).stream().flatMap(Outliner::decisive))
            .flatMap(items -> items.map(MemoryEntry::serial))
            .distinct()
            .sorted()
            .toList();
    return new Section(
        serials, List.copyOf(state.commits().holding(new HashSet<>(serials)).keySet()));
  }

  /**
   * Returns the newest episodes, those that may instruct, and any role-play that leads up to them.
   */
  private static List<Episode> episodes(OwnerState state) {
    NavigableMap<Long, Episode> shown = state.episodes().bySerial();
    long packed = state.checkpoint().segments().stream().mapToLong(Segment::last).max().orElse(0);
    Stream<Episode> instructing =
        Stream.concat(
            state.checkpoint().segments().stream()
                .flatMap(one -> one.standing().stream())
                .map(shown::get)
                .filter(Objects::nonNull),
            SortedMaps.values(state.notes().bySerial())
                .filter(notes -> notes.notes().stream().anyMatch(Note::instructs))
                .flatMap(notes -> state.episodes().byId(notes.id()).stream()));
    // No segment says which of the last messages may instruct.
    Stream<Episode> unjudged =
        SortedMaps.values(shown.tailMap(Serials.firstOf(packed + 1), true).descendingMap())
            .filter(Episode::tellsOfUser)
            .limit(Segments.Pace.DEFAULT.commits());
    return Stream.of(
            SortedMaps.values(shown.descendingMap()).limit(NEWEST),
            unjudged,
            instructing
                .sorted(comparingLong(Episode::serial).reversed())
                .distinct()
                .limit(MOST_STANDING))
        .flatMap(some -> some)
        .distinct()
        .flatMap(episode -> withItsGame(episode, state))
        .distinct()
        .toList();
  }

  private static Stream<Episode> withItsGame(Episode episode, OwnerState state) {
    List<Episode> before =
        episode.role() != Role.USER
            ? List.of()
            : SortedMaps.values(
                    state
                        .episodes()
                        .conversation(episode.scope())
                        .headMap(episode.place(), false)
                        .descendingMap())
                .limit(RolePlay.EPISODES_READ)
                .toList();
    boolean isPlayed = RolePlay.outside(List.of(episode), before.stream()).isEmpty();
    return Stream.concat(Stream.of(episode), isPlayed ? before.stream() : Stream.empty());
  }

  /**
   * Returns the pinned facts, those that may hide one from an agent, and those that some changes
   * state. With them come the facts that have ended any, which would otherwise seem to last.
   */
  private static Set<FactHistory> lives(OwnerState state, Set<FactChange> stated, Instant now) {
    List<FactHistory> all = state.facts().lives();
    Predicate<FactHistory> isOpen =
        life -> life.fact().validUntil().map(now::isBefore).orElse(true);
    Set<FactKey> pinned =
        all.stream()
            .filter(isOpen)
            .filter(life -> life.fact().isPinned())
            .map(Outliner::keyOf)
            .collect(toSet());
    Set<FactKey> keys =
        stated.stream().map(change -> FactKey.of(change).withoutAgent()).collect(toSet());
    Map<FactChange, FactHistory> byChange = new HashMap<>();
    Deque<FactHistory> wanted = new ArrayDeque<>();
    for (FactHistory life : all) {
      FactKey key = keyOf(life);
      if (keys.contains(key) || pinned.contains(key)) {
        life.changes().forEach(change -> byChange.put(change, life));
        if (life.changes().stream().anyMatch(stated::contains)
            || (isOpen.test(life) && pinned.contains(key))) {
          wanted.add(life);
        }
      }
    }
    Set<FactHistory> chosen = Collections.newSetFromMap(new IdentityHashMap<>());
    while (!wanted.isEmpty()) {
      FactHistory life = wanted.remove();
      if (chosen.add(life)) {
        Optional.ofNullable(life.ending()).map(byChange::get).ifPresent(wanted::add);
      }
    }
    return chosen;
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
                    last(all.stream().filter(Outliner::setsPin)))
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
