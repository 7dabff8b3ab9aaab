package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.groupingBy;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.agent.Scratchpads;
import dev.engram4j.internal.erase.Redaction.Rewrite;
import dev.engram4j.internal.facts.Provisional;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Marker.Reach;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.store.format.WindowChange;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.Counts;
import dev.engram4j.internal.support.Scopes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The erasure of some of an owner's items, within one plan: gather them, then {@link #writeTo} the
 * change. Whatever shares a commit with them is restated there, so that the commit can go whole.
 */
final class ErasurePlan {

  private final OwnerState state;
  private final Set<Episode> episodes = new LinkedHashSet<>();
  private final Set<Long> serials = new HashSet<>();
  private final Set<MemoryScope> conversations = new HashSet<>();
  private final Set<FactChange> factChanges = new HashSet<>();
  private final Set<Notes> notes = new HashSet<>();
  private final Set<Long> targets = new HashSet<>();
  private final Map<Episode, Rewrite> rewritten = new LinkedHashMap<>();
  private final List<MaskedWindow> masked = new ArrayList<>();
  private @Nullable Instant askedAt;
  private boolean revives;

  ErasurePlan(OwnerState state) {
    this.state = state;
  }

  /** Erases episodes, with their notes and the fact changes that rest on them. */
  ErasurePlan episodes(Collection<Episode> doomed) {
    episodes.addAll(doomed);
    return this;
  }

  /** Erases the messages that hold the episodes gathered so far; see {@link WindowSlotFinder}. */
  ErasurePlan withMessages(UnaryOperator<String> redactor, boolean lastOnly) {
    episodes.stream()
        .filter(episode -> episode.scope().conversation().isPresent())
        .collect(groupingBy(episode -> Scopes.conversationOf(episode.scope())))
        .forEach(
            (window, said) ->
                slots(WindowSlotFinder.holding(state, window, said, redactor, lastOnly)));
    return this;
  }

  /** Erases the summaries and scratchpads that may repeat the episodes gathered so far. */
  ErasurePlan withSummaries() {
    for (Episode source : List.copyOf(episodes)) {
      episodes.addAll(
          Scratchpads.writtenAfter(source, state.episodes().conversation(source.scope())));
    }
    return episodes(summariesOf(state, episodes));
  }

  /** Returns the summaries of the conversations that some episodes belong to. */
  static List<Episode> summariesOf(OwnerState state, Collection<Episode> episodes) {
    return episodes.stream()
        .map(episode -> Scopes.conversationOf(episode.scope()))
        .distinct()
        .flatMap(conversation -> state.episodes().conversation(conversation).values().stream())
        .filter(Episode::isSummary)
        .toList();
  }

  ErasurePlan factChanges(Predicate<FactChange> doomed) {
    state.facts().changes().values().stream().filter(doomed).forEach(factChanges::add);
    return this;
  }

  /** Erases the notes whose message was lost with a damaged commit. */
  ErasurePlan strayNotes() {
    state.notes().bySerial().values().stream()
        .filter(taken -> state.episodes().byId(taken.id()).isEmpty())
        .forEach(notes::add);
    return this;
  }

  ErasurePlan slots(Collection<Slot> doomed) {
    doomed.forEach(slot -> serials.add(slot.serial()));
    return this;
  }

  /**
   * Erases a conversation's window and links, and every commit that names the conversation there.
   */
  ErasurePlan window(MemoryScope conversation) {
    conversations.add(conversation);
    state.windows().links().stream()
        .filter(link -> link.conversation().equals(conversation))
        .forEach(link -> serials.add(link.serial()));
    return slots(state.windows().slots(conversation));
  }

  /**
   * Lets a fact be current again if what ended it is erased, as though that had never been said.
   */
  ErasurePlan reviving() {
    revives = true;
    return this;
  }

  /**
   * Makes this an erasure that somebody asked for. It then also takes copies of the erased text,
   * and stops the turns concerned if they are still under way.
   */
  ErasurePlan askedAt(Instant time) {
    episodes.forEach(episode -> targets.add(Reach.turn(episode.scope(), episode.turnId())));
    return withEchoes(time);
  }

  /** Also takes the tools' results that repeat what is erased. */
  ErasurePlan withEchoes(Instant time) {
    askedAt = time;
    return this;
  }

  /** Replaces episodes by edited ones, on which their facts go on resting. */
  ErasurePlan rewriting(Map<Episode, Rewrite> edits) {
    rewritten.putAll(edits);
    return this;
  }

  /** Takes mentions out of windows, and erases the notes whose cues hold one. */
  ErasurePlan masking(Mentions mentions, List<MemoryScope> windows) {
    if (!mentions.isEmpty()) {
      state.notes().bySerial().values().stream()
          .filter(taken -> mentions.areIn(taken.cues(), ""))
          .forEach(notes::add);
      state.windows().requireFetched(windows, any -> true);
      for (MemoryScope conversation : windows) {
        MaskedWindow.of(state, conversation, mentions).ifPresent(masked::add);
      }
    }
    return this;
  }

  /**
   * Writes the marker even if nothing is there to erase, since that interrupts a merge's copying.
   */
  ErasurePlan evenIfEmpty() {
    targets.add(Reach.ANY_ITEM);
    return this;
  }

  /** Stops the turns of a conversation that are under way, even if nothing of it is stored yet. */
  ErasurePlan wholeConversation(MemoryScope conversation, Instant time) {
    askedAt = time;
    targets.add(Reach.conversation(conversation));
    return episodes(state.episodes().conversation(conversation).values())
        .factChanges(fact -> Scopes.conversationOf(fact.scope()).equals(conversation))
        .window(conversation);
  }

  /** Makes the change this erasure, unless there is nothing to erase, and counts what goes. */
  Counts writeTo(CommitBuilder change) {
    rewritten.keySet().removeAll(episodes);
    factChanges.addAll(state.sources().restingOn(episodes));
    FactErasure facts = FactErasure.of(state.facts(), factChanges);
    List<Episode> going = Stream.concat(episodes.stream(), rewritten.keySet().stream()).toList();
    if (askedAt != null) {
      slots(new ToolEchoes(going, facts.doomed()).in(state, state.windows().withToolResults()));
    }
    Set<Long> written = new HashSet<>();
    going.forEach(episode -> written.add(episode.serial()));
    facts.doomed().forEach(fact -> written.add(fact.serial()));
    going.forEach(episode -> state.notes().on(episode).ifPresent(notes::add));
    notes.forEach(taken -> written.add(taken.serial()));
    serials.addAll(written);
    Set<Long> leaving = Set.copyOf(serials);
    masked.forEach(window -> slots(window.changed()));
    Map<Long, List<Entry>> concerned =
        conversations.isEmpty() ? state.commits().holding(written) : state.commits().from(1);

    Set<Long> commits = new HashSet<>();
    Set<Entry> survivors = new LinkedHashSet<>();
    concerned.forEach(
        (sequence, entries) -> {
          if (entries.stream().anyMatch(this::isDoomed)) {
            commits.add(sequence);
            entries.stream()
                .filter(entry -> !isDoomed(entry))
                .forEach(entry -> restated(entry).ifPresent(survivors::add));
            entries.forEach(this::eraseEvictedSlots);
          }
        });
    if (serials.isEmpty() && commits.isEmpty() && targets.isEmpty()) {
      return Counts.NONE;
    }
    targets.add(Reach.ANY_ITEM);
    Reach reach = askedAt == null ? Reach.NONE : new Reach(askedAt, Set.copyOf(targets));
    change.mark(new Marker.Items(Set.copyOf(serials), commits, reach));
    survivors.stream().filter(entry -> !(entry instanceof Entry.Claim)).forEach(change::add);
    // A progress entry ends its task's claim, so the claims that still stand must follow.
    survivors.stream()
        .flatMap(entry -> taskOf(entry).stream())
        .distinct()
        .forEach(task -> state.claim(task).ifPresent(change::add));
    List<Episode> replacements = new ArrayList<>();
    rewritten.forEach(
        (old, edit) ->
            replacements.add(
                change.add(
                    old.rewritten(
                        change.nextSerial(),
                        edit.kind(),
                        edit.text(),
                        edit.metadata(),
                        state.awaitsExtraction(old)))));
    masked.forEach(window -> window.writeTo(change, leaving, replacements));
    if (!revives) {
      facts.keepEnded(change);
      settle(facts.doomed(), going, change);
    }
    long windows =
        conversations.stream().filter(one -> !state.windows().slots(one).isEmpty()).count();
    return new Counts(going.size(), facts.erased(), (int) windows);
  }

  /** Marks the unread messages of erased facts as read, or the model would draw them again. */
  private void settle(Set<FactChange> erased, List<Episode> going, CommitBuilder change) {
    erased.stream()
        .filter(Provisional::is)
        .flatMap(fact -> Stream.ofNullable(fact.episodeId()))
        .distinct()
        .flatMap(id -> state.episodes().byId(id).stream())
        .filter(
            source ->
                state.awaitsExtraction(source)
                    && !going.contains(source)
                    && state.notes().on(source).isEmpty())
        .forEach(
            source ->
                change.add(
                    new Notes(change.nextSerial(), source.id(), source.scope(), List.of(), false)));
  }

  /**
   * Also erases the slots that this entry added to a window and a later one pushed out. An instance
   * that is behind may still hold them, and the evicting commit may be a tombstone by the time it
   * reads on.
   */
  private void eraseEvictedSlots(Entry entry) {
    if (entry instanceof WindowChange window) {
      List<Slot> held = state.windows().slots(window.conversation());
      slots(window.added().stream().filter(slot -> !held.contains(slot)).toList());
    }
  }

  private static Optional<String> taskOf(Entry entry) {
    if (entry instanceof Entry.Progress progress) {
      return Optional.of(progress.task());
    }
    return entry instanceof Entry.Claim claim ? Optional.of(claim.task()) : Optional.empty();
  }

  private boolean isDoomed(Entry entry) {
    if (entry instanceof MemoryEntry memory) {
      return serials.contains(memory.serial());
    } else if (entry instanceof Entry.WindowLink link) {
      return serials.contains(link.serial());
    }
    return entry instanceof WindowChange window && conversations.contains(window.conversation());
  }

  /**
   * Returns an entry that restates the present state of what this one was about, if that still
   * exists.
   */
  private Optional<? extends Entry> restated(Entry entry) {
    if (entry instanceof MemoryEntry memory) {
      return state.memory(memory.serial());
    } else if (entry instanceof WindowChange window) {
      List<Slot> slots = new ArrayList<>(state.windows().slots(window.conversation()));
      slots.removeIf(slot -> serials.contains(slot.serial()));
      return Optional.of(WindowChange.setting(window.conversation(), slots));
    } else if (entry instanceof Entry.WindowLink link) {
      return Optional.of(link).filter(state.windows().links()::contains);
    } else if (entry instanceof Entry.Progress progress) {
      return Optional.of(new Entry.Progress(progress.task(), state.progress(progress.task())));
    }
    // Claims are renewed by writeTo. Recall counts would count twice, but never share a commit
    // with an item. The other entries can safely be repeated.
    return Optional.of(entry);
  }
}
