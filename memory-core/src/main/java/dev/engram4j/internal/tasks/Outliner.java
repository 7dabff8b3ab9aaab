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
import dev.engram4j.internal.recall.Instructions;
import dev.engram4j.internal.store.format.Deflated;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Note;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.store.format.Outline;
import dev.engram4j.internal.store.format.Outline.Section;
import dev.engram4j.internal.store.format.Packing;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.SortedMaps;
import dev.engram4j.internal.text.RolePlay;
import dev.engram4j.spi.store.Position;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Makes the {@link Outline} of a journal and its front, which is a copy of the items that every
 * glimpse needs. It starts under one hold of the view's lock. Each window's commits are then looked
 * up in a hold of their own, so that writers never wait long.
 */
final class Outliner {
  /** How many of the newest episodes a glimpse has. */
  private static final int NEWEST = 40;

  /** The most older episodes that it has for their instructions. */
  private static final int MOST_STANDING = 50;

  /** A longer episode is left out, or one pasted book would slow every glimpse. */
  private static final int LONGEST_CHARS = 24_000;

  private final Position position;
  private final Instant erasedAt;
  private final List<MemoryEntry> front;
  private final Section standing;
  private final Map<MemoryScope, List<Slot>> windows = new HashMap<>();

  /** Takes the serials of the episodes past the last segment that may bear on how to answer. */
  Outliner(OwnerState state, Position position, List<Long> unpacked, Instant now) {
    this.position = position;
    this.erasedAt = state.erasures().lastTime();
    this.front = front(state, unpacked, now);
    List<Long> serials = front.stream().map(MemoryEntry::serial).toList();
    this.standing =
        new Section(serials, List.copyOf(state.commits().holding(new HashSet<>(serials)).keySet()));
    state.windows().conversations().forEach(one -> windows.put(one, state.windows().slots(one)));
  }

  byte[] front() {
    return Deflated.write(out -> Packing.writeCommits(Map.of(0L, List.copyOf(front)), out));
  }

  Outline outline(OwnerJournal journal) {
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

  /** Returns the episodes of a glimpse with their notes and their facts, and the pinned facts. */
  private static List<MemoryEntry> front(OwnerState state, List<Long> unpacked, Instant now) {
    List<Episode> episodes =
        Stream.concat(
                SortedMaps.values(state.episodes().bySerial().descendingMap()).limit(NEWEST),
                instructing(state, unpacked, now))
            .distinct()
            .flatMap(episode -> withItsGame(episode, state))
            .filter(episode -> episode.text().length() <= LONGEST_CHARS)
            .distinct()
            .toList();
    Set<FactChange> stated =
        episodes.stream().flatMap(one -> state.sources().statedIn(one).stream()).collect(toSet());
    return Stream.<Stream<? extends MemoryEntry>>of(
            episodes.stream(),
            episodes.stream().flatMap(one -> state.notes().on(one).stream()),
            stated.stream(),
            lives(state, stated, now).stream().flatMap(Outliner::decisive))
        .<MemoryEntry>flatMap(items -> items)
        .distinct()
        .sorted(comparingLong(MemoryEntry::serial))
        .toList();
  }

  /**
   * Returns the episodes that the rules, a model's notes or a pinned fact take for instructions.
   */
  private static Stream<Episode> instructing(OwnerState state, List<Long> unpacked, Instant now) {
    Stream<Episode> byRules =
        Stream.concat(
                unpacked.stream(),
                state.checkpoint().segments().stream().flatMap(one -> one.standing().stream()))
            .sorted(Comparator.reverseOrder())
            .map(state.episodes().bySerial()::get)
            .filter(Objects::nonNull);
    Stream<String> byNotes =
        SortedMaps.values(state.notes().bySerial().descendingMap())
            .filter(notes -> notes.notes().stream().anyMatch(Note::instructs))
            .map(Notes::id);
    Stream<String> byFacts =
        state.facts().lives().stream()
            .filter(life -> isOpen(life, now))
            .map(FactHistory::fact)
            .filter(fact -> fact.isPinned() && Instructions.isOne(fact))
            .flatMap(
                fact -> fact.episodeIds().stream().skip(Math.max(0, fact.episodeIds().size() - 1)));
    return Stream.concat(
        byRules.limit(MOST_STANDING),
        Stream.concat(byNotes.limit(MOST_STANDING), byFacts)
            .flatMap(id -> state.episodes().byId(id).stream()));
  }

  private static boolean isOpen(FactHistory life, Instant now) {
    return life.fact().validUntil().map(now::isBefore).orElse(true);
  }

  /** What is said in a role-play must come with its start, or it would pass for the user's own. */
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

    Set<FactKey> pinned =
        all.stream()
            .filter(life -> isOpen(life, now) && life.fact().isPinned())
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
            || (isOpen(life, now) && pinned.contains(key))) {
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
