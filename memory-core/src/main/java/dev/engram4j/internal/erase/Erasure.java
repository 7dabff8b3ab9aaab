package dev.engram4j.internal.erase;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.facts.Provisional;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Entry.WindowLink;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Marker.Reach;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.store.format.WindowChange;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.Counts;
import dev.engram4j.internal.support.Scopes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Applies a selection within a plan. Whatever shares a commit with an erased item is restated, so
 * that the commit can go whole. Follow the write with {@link ErasureSweeper#finish}.
 */
public final class Erasure {
  /** How many of the newest sentences a withholding can keep out of an application's history. */
  private static final int MOST_SENTENCES = 2_000;

  private final OwnerState state;
  private final CommitBuilder change;
  private final Selection selection;
  private final List<WindowCopies> windows;

  /** The serials that the marker names. */
  private final Set<Long> serials = new HashSet<>();

  private Erasure(
      OwnerState state, CommitBuilder change, Selection selection, List<WindowCopies> windows) {
    this.state = state;
    this.change = change;
    this.selection = selection;
    this.windows = windows;
  }

  /** Makes a change take a selection with its copies, unless it is empty, and counts what goes. */
  public static Counts apply(OwnerState state, CommitBuilder change, Selection chosen) {
    Selection selection = Copies.add(state, chosen);
    if (selection.withholding != null && !selection.withholding.isRequest()) {
      // A conversation that starts anew goes on with the history that it has.
      change.add(
          selection.withholding.holding(
              change.nextSerial(), Set.copyOf(selection.items.keySet()), Set.of()));
      return Counts.NONE;
    }
    Map<MemoryScope, List<Episode>> said = byConversation(selection);
    ToolEchoes echoes = new ToolEchoes(selection);
    List<MemoryScope> searched =
        (selection.mentions.isEmpty()
                ? Stream.concat(
                    said.keySet().stream(),
                    state.windows().withToolResults().stream().filter(any -> !echoes.isEmpty()))
                : state.windows().conversations().stream())
            .distinct()
            .filter(
                window ->
                    !state.windows().slots(window).isEmpty() && !selection.windows.contains(window))
            .toList();
    state.windows().requireFetched(searched, any -> true);
    List<WindowCopies> windows =
        searched.stream()
            .map(
                window ->
                    new WindowCopies(
                            state,
                            window,
                            selection,
                            said.getOrDefault(window, List.of()),
                            change::redact)
                        .find(echoes))
            .toList();
    return new Erasure(state, change, selection, windows).write();
  }

  /** Takes a selection's copies from a window that its owner links to, and nothing else. */
  static Counts applyTo(
      WindowLink link, OwnerState holder, CommitBuilder change, Selection selection) {
    List<Episode> said = byConversation(selection).getOrDefault(link.conversation(), List.of());
    var copies =
        new WindowCopies(holder, link.window(), selection, said, change::redact)
            .find(new ToolEchoes(selection));
    Selection own = new Selection(Fate.TIDY);
    if (selection.windows.contains(link.conversation())) {
      own.windows.add(link.window());
    }
    return new Erasure(holder, change, own, own.windows.isEmpty() ? List.of(copies) : List.of())
        .write();
  }

  /**
   * Adds the withholding of a selection's items to a change, which must come before what is left.
   */
  public static void withhold(
      OwnerState state, CommitBuilder change, Selection selection, boolean hasWindow) {
    Set<Long> sentences = new HashSet<>();
    for (MemoryEntry item : selection.items.descendingMap().values()) {
      if (item instanceof Episode episode
          && sentences.size() < MOST_SENTENCES
          && !hasWindow
          && isKeptElsewhere(episode, state)) {
        selection
            .takenFrom(episode)
            .forEach(sentence -> sentences.add(Names.fingerprint(sentence)));
      }
    }
    Set<Long> held = Set.copyOf(selection.items.keySet());
    change.add(requireNonNull(selection.withholding).holding(change.nextSerial(), held, sentences));
  }

  /**
   * Returns whether an episode came through a chat whose history no turn keeps in a window here.
   */
  private static boolean isKeptElsewhere(Episode episode, OwnerState state) {
    return episode.source().isPresent()
        && !Asker.isImported(episode)
        && state.windows().slots(Scopes.conversationOf(episode.scope())).stream()
            .allMatch(slot -> slot.turnId() == null);
  }

  private static Map<MemoryScope, List<Episode>> byConversation(Selection selection) {
    return selection.all(Episode.class).stream()
        .collect(groupingBy(one -> Scopes.conversationOf(one.scope())));
  }

  private Counts write() {
    Set<Long> erased = selection.fate == Fate.HIDE ? Set.of() : selection.items.keySet();
    serials.addAll(erased);
    serials.addAll(selection.slots);
    windows.forEach(window -> window.dropped.forEach(slot -> serials.add(slot.serial())));
    windows.forEach(window -> window.replaced.keySet().forEach(slot -> serials.add(slot.serial())));
    selection.windows.forEach(
        window -> state.windows().slots(window).forEach(slot -> serials.add(slot.serial())));
    Map<Long, List<Entry>> commits = new TreeMap<>();
    if (selection.fate != Fate.HIDE) {
      state.windows().links().stream()
          .filter(link -> selection.windows.contains(link.conversation()))
          .forEach(link -> serials.add(link.serial()));
      commits.putAll(
          selection.windows.isEmpty() ? state.commits().holding(erased) : state.commits().from(1));
      commits.values().removeIf(entries -> entries.stream().noneMatch(this::isDoomed));
    }
    if (serials.isEmpty()
        && commits.isEmpty()
        && selection.targets.isEmpty()
        && (selection.reach == null || selection.reach.equals(Reach.NONE))
        && selection.fate != Fate.HIDE) {
      return Counts.NONE;
    }
    commits.values().forEach(entries -> entries.forEach(this::eraseEvictedSlots));
    change.mark(new Marker.Items(Set.copyOf(serials), Set.copyOf(commits.keySet()), reach()));
    restate(commits.values());
    return writeWhatIsLeft();
  }

  private Counts writeWhatIsLeft() {
    if (selection.fate == Fate.HIDE) {
      withhold(state, change, selection, false);
    }
    List<Episode> episodes = selection.all(Episode.class);
    List<Episode> remainders = new ArrayList<>();
    for (Episode old : episodes) {
      selection
          .left(old)
          .ifPresent(
              left ->
                  remainders.add(
                      change.add(left.at(change.nextSerial(), state.awaitsExtraction(old)))));
    }
    if (selection.fate == Fate.ERASE && selection.windows.isEmpty()) {
      selection.whole().forEach(this::keepTitle);
    }
    windows.forEach(window -> window.writeTo(change, serials, remainders));
    FactErasure facts = FactErasure.of(state.facts(), selection.all(FactChange.class));
    if (!selection.fate.revivesFacts()) {
      facts.keepEnded(change);
      settle(facts.doomed());
    }
    if (selection.fate == Fate.ERASE) {
      Stream.concat(episodes.stream(), facts.doomed().stream())
          .map(item -> OwnerState.erasing(item.scope(), item.id()))
          .distinct()
          .forEach(name -> change.add(new Entry.Progress(name, change.sequence())));
    }
    long emptied =
        selection.windows.stream().filter(one -> !state.windows().slots(one).isEmpty()).count();
    long ids = episodes.stream().map(Episode::id).distinct().count();
    return new Counts((int) ids, Preview.factsOf(state, selection).size(), (int) emptied);
  }

  private Reach reach() {
    if (selection.reach != null) {
      return selection.reach;
    }
    Set<Long> targets = new HashSet<>(selection.targets);
    targets.add(Reach.ANY_ITEM);
    if (selection.fate == Fate.UNSAY) {
      targets.add(Reach.RETRACTION);
    }
    if (selection.fate.isAsked() && selection.fate != Fate.HIDE && selection.windows.isEmpty()) {
      selection.whole().stream()
          .filter(episode -> selection.fate == Fate.UNSAY || state.holds(episode.serial()))
          .forEach(episode -> targets.add(Reach.turn(episode.scope(), episode.turnId())));
    }
    return selection.fate == Fate.TIDY ? Reach.NONE : new Reach(change.now(), Set.copyOf(targets));
  }

  private void restate(Collection<List<Entry>> commits) {
    Set<Entry> survivors = new LinkedHashSet<>();
    Set<String> tasks = new LinkedHashSet<>();
    for (Entry entry :
        commits.stream().flatMap(List::stream).filter(one -> !isDoomed(one)).toList()) {
      if (entry instanceof MemoryEntry memory) {
        state.stored(memory.serial()).ifPresent(survivors::add);
      } else if (entry instanceof WindowChange window) {
        List<Slot> slots = new ArrayList<>(state.windows().slots(window.conversation()));
        slots.removeIf(slot -> serials.contains(slot.serial()));
        survivors.add(WindowChange.setting(window.conversation(), slots));
      } else if (entry instanceof Entry.Progress progress) {
        survivors.add(new Entry.Progress(progress.task(), state.progress(progress.task())));
        tasks.add(progress.task());
      } else if (entry instanceof Entry.Claim claim) {
        tasks.add(claim.task());
      } else if (!(entry instanceof WindowLink link) || state.windows().links().contains(link)) {
        // Recall counts would count twice, but never share a commit with an item.
        survivors.add(entry);
      }
    }
    survivors.forEach(change::add);
    // A progress entry ends its task's claim, so the claims that still stand must follow.
    tasks.forEach(task -> state.claim(task).ifPresent(change::add));
  }

  /** An import gives a conversation's title to its first message, which the title outlives. */
  private void keepTitle(Episode erased) {
    String title =
        selection.mentions.mask(erased.metadata().getOrDefault("title", ""), Role.APPLICATION, "");
    MemoryScope conversation = Scopes.conversationOf(erased.scope());
    if (!title.isBlank()
        && state.holds(erased.serial())
        && conversation.conversation().isPresent()
        && erased.role() != Role.APPLICATION
        && state.episodes().index().title(conversation).isEmpty()
        && !state.episodes().conversation(conversation).values().stream()
            .allMatch(selection::has)) {
      EpisodeDraft draft =
          EpisodeDraft.of(Role.APPLICATION, title).kind(Episode.TITLE).importance(0);
      change.add(
          Episode.of(
              draft,
              change.nextSerial(),
              "t-" + Names.random(),
              conversation,
              erased.time(),
              erased.zone(),
              false));
    }
  }

  /** Marks the unread messages of erased facts as read, or the model would draw them again. */
  private void settle(Set<FactChange> erased) {
    erased.stream()
        .filter(Provisional::is)
        .flatMap(fact -> Stream.ofNullable(fact.episodeId()))
        .distinct()
        .flatMap(id -> state.episodes().byId(id).stream())
        .filter(
            source ->
                state.awaitsExtraction(source)
                    && !selection.has(source)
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
      window.added().stream()
          .filter(slot -> !held.contains(slot))
          .forEach(slot -> serials.add(slot.serial()));
    }
  }

  private boolean isDoomed(Entry entry) {
    if (entry instanceof MemoryEntry memory) {
      return serials.contains(memory.serial());
    } else if (entry instanceof WindowLink link) {
      return serials.contains(link.serial());
    }
    return entry instanceof WindowChange window
        && selection.windows.contains(window.conversation());
  }
}
