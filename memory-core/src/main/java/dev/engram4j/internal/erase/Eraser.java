package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.groupingBy;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Plan;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.journal.Withholdings;
import dev.engram4j.internal.store.format.Entry.WindowLink;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Marker.Reach;
import dev.engram4j.internal.support.Counts;
import dev.engram4j.internal.support.Scopes;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/**
 * Decides what each kind of erasure takes with it. Copies under other owners go first, so that an
 * erasure cut short can still find them when it is run again.
 */
public final class Eraser {
  private static final int MAX_TENANTS = 10_000;

  private final OwnerCache owners;
  private final UnaryOperator<String> redactor;
  private final Consumer<MemoryScope> forgetQueries;
  private final Clock clock;

  /** When this instance last erased a tenant, whose owners without a journal get no marker. */
  private final Cache<String, Instant> erasedTenants =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MAX_TENANTS).build();

  private enum ErasureKind {
    PLAIN,
    /** The same words said earlier stay in linked windows. */
    RETRACTION,
    /** A merge's copy stays until there is a replacement, or a failure could leave neither text. */
    CORRECTION
  }

  /** Items of an owner that is being merged into another. */
  private record Merging(MemoryScope target, Originals originals) {
    static Optional<Merging> of(OwnerState state, LongPredicate serials) {
      return state.forwardedTo().map(target -> new Merging(target, Originals.of(state, serials)));
    }
  }

  public Eraser(
      OwnerCache owners,
      UnaryOperator<String> redactor,
      Consumer<MemoryScope> forgetQueries,
      Clock clock) {
    this.owners = owners;
    this.redactor = redactor;
    this.forgetQueries = forgetQueries;
    this.clock = clock;
  }

  public Counts erase(MemoryScope scope, String id) {
    return run(
        owners.of(scope),
        ErasureKind.PLAIN,
        (state, change) -> {
          List<Episode> chosen =
              state
                  .episodes()
                  .byId(id)
                  .filter(episode -> Scopes.sees(scope, episode.scope()))
                  .stream()
                  .toList();
          ErasurePlan erasure = ofEpisodes(state, chosen, false).withSummaries();
          if (chosen.stream().anyMatch(Withholdings::isRequest)) {
            erasure.reviving();
          }
          state
              .facts()
              .statement(id)
              .filter(statement -> Scopes.sees(scope, statement.scope()))
              .ifPresent(statement -> erasure.statements(sameValueAs(statement)));
          return erasure.askedAt(clock.instant()).writeTo(change);
        });
  }

  public void retract(MemoryScope scope, String turnId) {
    run(
        owners.of(scope),
        ErasureKind.RETRACTION,
        (state, change) ->
            ofEpisodes(state, state.episodes().turn(scope, turnId), true)
                .slots(
                    state.windows().slots(Scopes.conversationOf(scope)).stream()
                        .filter(slot -> turnId.equals(slot.turnId()))
                        .toList())
                .withSummaries()
                .reviving()
                .askedAt(clock.instant())
                .writeTo(change));
  }

  /**
   * Erases episodes that the state itself picks, with their messages and fact changes, as part of a
   * larger plan. Summaries stay. Follow the write with {@link ErasureSweeper#finish}.
   */
  public Counts eraseWithin(OwnerState state, CommitBuilder change, List<Episode> episodes) {
    return ofEpisodes(state, episodes, false).writeTo(change);
  }

  /** Erases the episode that a function picks, in the same commit as what {@code then} adds. */
  public <T> T replace(
      MemoryScope scope, Function<OwnerState, Episode> pick, Function<Episode, Plan<T>> then) {
    return run(
        owners.of(scope),
        ErasureKind.CORRECTION,
        (state, change) -> {
          Episode old = pick.apply(state);
          ofEpisodes(state, List.of(old), false)
              .withSummaries()
              .askedAt(clock.instant())
              .writeTo(change);
          return then.apply(old).decide(state, change);
        });
  }

  /** Erases and rewrites what a function picks, here and in the windows that the owner links to. */
  public Counts redact(MemoryScope scope, Function<OwnerState, Redaction> pick) {
    OwnerJournal journal = owners.of(scope);
    record Linked(Mentions mentions, List<MemoryScope> windows) {}
    journal
        .read(
            state ->
                Optional.of(linkedWindows(state, any -> true))
                    .filter(all -> !all.isEmpty())
                    .map(all -> new Linked(pick.apply(state).mentions(), all)))
        .ifPresent(
            linked ->
                linked
                    .windows()
                    .forEach(
                        window ->
                            inLinkedWindow(
                                window,
                                state ->
                                    new ErasurePlan(state)
                                        .masking(linked.mentions(), List.of(window)))));
    return run(
        journal,
        ErasureKind.PLAIN,
        (state, change) -> {
          Redaction redaction = pick.apply(state);
          return ofEpisodes(state, redaction.erased(), false)
              .withSummaries()
              .statements(redaction.facts()::contains)
              .rewriting(redaction.rewritten())
              .masking(
                  redaction.mentions(),
                  state.windows().conversations().stream().filter(redaction.reach()).toList())
              .askedAt(clock.instant())
              .writeTo(change);
        });
  }

  public Counts eraseConversation(MemoryScope scope) {
    MemoryScope conversation = Scopes.requireConversation(scope);
    OwnerJournal journal = owners.of(conversation);
    Counts linked = eraseWindows(journal.read(state -> linkedWindows(state, conversation::equals)));
    return linked.plus(
        run(
            journal,
            ErasureKind.PLAIN,
            (state, change) ->
                new ErasurePlan(state)
                    .wholeConversation(conversation, clock.instant())
                    .writeTo(change)));
  }

  /** Erases an owner, and the windows that it links to. Nothing of it need be readable. */
  public Counts eraseOwner(MemoryScope owner) {
    return eraseOwner(owners.of(Scopes.requireOwner(owner)), state -> true);
  }

  /** Stops the turns of a tenant that are under way on this instance. */
  void noteErased(String tenant) {
    erasedTenants.put(tenant, clock.instant());
  }

  /**
   * Erases all of an owner that is older than a moment. Copies elsewhere are as old, and go by
   * themselves, except for linked windows: those have no tenant, so a purge of one would miss them.
   */
  Counts purge(OwnerJournal journal, Instant before) {
    record Purged(Counts counts, Optional<MemoryScope> owner) {}
    long sequence = journal.readRegardless(state -> journal.sequence());
    Counts linked = Counts.NONE;
    for (MemoryScope window : journal.readCached(state -> windowsToPurge(state, before))) {
      linked =
          linked.plus(
              inLinkedWindow(
                  window, held -> Overdue.inWindow(new ErasurePlan(held), held, window, before)));
    }
    Purged purged =
        journal.upkeep(
            (state, change) -> new Purged(Overdue.erase(state, change, before), state.owner()));
    if (journal.sequence() != sequence) {
      purged.owner().ifPresent(this::dropFromHeap);
    }
    ErasureSweeper.finish(journal);
    return purged.counts().plus(linked);
  }

  private static List<MemoryScope> windowsToPurge(OwnerState state, Instant before) {
    return state.owner().flatMap(MemoryScope::tenant).isPresent()
            && state.nothingBefore().isBefore(before)
        ? linkedWindows(state, any -> true)
        : List.of();
  }

  /** Counts all that an owner holds. */
  public static Counts sizeOf(OwnerState state) {
    return new Counts(
        state.episodes().bySerial().size(),
        state.facts().lives().size(),
        state.windows().conversations().size());
  }

  void dropFromHeap(MemoryScope owner) {
    forgetQueries.accept(owner);
    owners.evict(owner);
  }

  /** Erases the source of a merge, if its state passes a test at that very moment. */
  public void eraseMerged(OwnerJournal journal, Predicate<OwnerState> isCopied) {
    eraseJournal(journal, Reach.NONE, isCopied);
  }

  /** Erases windows that other owners hold. */
  public Counts eraseWindows(List<MemoryScope> windows) {
    return windows.stream()
        .map(window -> inLinkedWindow(window, state -> new ErasurePlan(state).window(window)))
        .reduce(Counts.NONE, Counts::plus);
  }

  /**
   * Returns whether a turn's owner, its conversation or the turn itself was erased since it began.
   */
  public boolean stops(OwnerState state, MemoryScope scope, String turnId, Since since) {
    Instant now = clock.instant();
    return LongStream.of(Reach.OWNER, Reach.conversation(scope), Reach.turn(scope, turnId))
            .anyMatch(target -> state.erasures().reached(target, since, now))
        || scope
            .tenant()
            .map(erasedTenants::getIfPresent)
            .filter(time -> time.isAfter(since.time()) && !time.isAfter(now))
            .isPresent();
  }

  /** Marks all of an owner as erased. It suits only one that has no copies elsewhere. */
  Counts markOwner(OwnerState state, CommitBuilder change) {
    change.mark(new Marker.Everything(new Reach(clock.instant(), Set.of(Reach.OWNER))));
    return sizeOf(state);
  }

  Counts eraseUnlessEmpty(OwnerJournal journal) {
    // A write that failed, or background work that crashed, may have left blobs and no commit.
    boolean hasBlobs = !journal.store().blobKeys(journal.name()).isEmpty();
    return eraseOwner(journal, state -> hasBlobs || !state.isBlank());
  }

  private Counts eraseOwner(OwnerJournal journal, Predicate<OwnerState> when) {
    Counts linked =
        eraseWindows(journal.readRegardless(state -> linkedWindows(state, any -> true)));
    journal.readRegardless(state -> Merging.of(state, any -> true)).ifPresent(this::eraseCopies);
    return linked.plus(
        eraseJournal(journal, new Reach(clock.instant(), Set.of(Reach.OWNER)), when));
  }

  /** Erases all that is in one journal, and nothing that it links to. */
  private Counts eraseJournal(OwnerJournal journal, Reach reach, Predicate<OwnerState> when) {
    record Erased(Counts counts, Optional<MemoryScope> owner, Optional<Merging> merging) {}
    Erased erased =
        journal.upkeepRegardless(
            (state, change) -> {
              if (when.test(state)) {
                change.mark(new Marker.Everything(reach));
              }
              return new Erased(
                  sizeOf(state),
                  state.owner(),
                  reach.equals(Reach.NONE) ? Optional.empty() : Merging.of(state, any -> true));
            });
    erased.merging().ifPresent(this::eraseCopies);
    erased.owner().filter(owner -> !owner.equals(journal.owner())).ifPresent(this::dropFromHeap);
    sweep(journal);
    return erased.counts();
  }

  /**
   * Runs a plan that erases items, and erases their copies. Those of a merge are erased both before
   * and after, since the merge may copy them in between.
   */
  private <T> T run(OwnerJournal journal, ErasureKind kind, Plan<T> plan) {
    record Elsewhere(Originals originals, List<WindowLink> links, Optional<MemoryScope> target) {}
    record Decided<R>(R result, Optional<Merging> merging) {}
    journal
        .read(
            state ->
                Optional.of(plan)
                    .filter(
                        any ->
                            state.forwardedTo().isPresent() || !state.windows().links().isEmpty())
                    .map(
                        any -> Originals.of(state, journal.preview(state, plan).erased()::contains))
                    .map(
                        originals ->
                            new Elsewhere(
                                originals,
                                List.copyOf(state.windows().links()),
                                state.forwardedTo())))
        .ifPresent(
            found -> {
              found
                  .links()
                  .forEach(
                      link -> eraseFrom(link, found.originals(), kind == ErasureKind.RETRACTION));
              found
                  .target()
                  .filter(any -> kind != ErasureKind.CORRECTION)
                  .ifPresent(target -> eraseCopies(new Merging(target, found.originals())));
            });
    Decided<T> erased =
        journal.upkeep(
            (state, change) ->
                new Decided<>(
                    plan.decide(state, change), Merging.of(state, change.erased()::contains)));
    erased.merging().ifPresent(this::eraseCopies);
    sweep(journal);
    if (erased.merging().isPresent()) {
      // An empty write, which carries a correction over.
      journal.write(journal.owner(), (state, change) -> true);
    }
    return erased.result();
  }

  private void eraseCopies(Merging merging) {
    MemoryScope target = merging.target();
    run(
        owners.of(target),
        ErasureKind.PLAIN,
        (state, change) ->
            merging
                .originals()
                .copiesIn(state, target, copies -> ofEpisodes(state, copies, false))
                .askedAt(clock.instant())
                .evenIfEmpty()
                .writeTo(change));
  }

  private void eraseFrom(WindowLink link, Originals originals, boolean lastOnly) {
    List<Episode> said =
        originals.episodes().stream()
            .filter(episode -> Scopes.conversationOf(episode.scope()).equals(link.conversation()))
            .toList();
    ToolEchoes echoes = ToolEchoes.of(originals.episodes(), originals.facts());
    inLinkedWindow(
        link.window(),
        state -> {
          ErasurePlan erasure =
              new ErasurePlan(state).slots(echoes.in(state, List.of(link.window())));
          return said.isEmpty()
              ? erasure
              : fromWindow(erasure, new WindowEditor(state, link.window()), said, lastOnly);
        });
  }

  /**
   * A linked window whose owner cannot be read goes with all of that owner, if it is a visitor's.
   */
  private Counts inLinkedWindow(MemoryScope window, Function<OwnerState, ErasurePlan> erasure) {
    OwnerJournal journal = owners.of(window);
    if (window.ownerKind() == MemoryScope.OwnerKind.VISITOR
        && !journal.readRegardless(OwnerState::isWhole)) {
      return eraseJournal(journal, Reach.NONE, state -> true);
    }
    Counts counts = journal.upkeep((state, change) -> erasure.apply(state).writeTo(change));
    sweep(journal);
    return counts;
  }

  private void sweep(OwnerJournal journal) {
    forgetQueries.accept(journal.owner());
    ErasureSweeper.finish(journal);
  }

  private ErasurePlan ofEpisodes(OwnerState state, List<Episode> episodes, boolean lastOnly) {
    ErasurePlan erasure = new ErasurePlan(state).episodes(episodes);
    episodes.stream()
        .filter(episode -> episode.scope().conversation().isPresent())
        .collect(groupingBy(episode -> Scopes.conversationOf(episode.scope())))
        .forEach(
            (conversation, said) ->
                fromWindow(erasure, new WindowEditor(state, conversation), said, lastOnly));
    return erasure;
  }

  private ErasurePlan fromWindow(
      ErasurePlan erasure, WindowEditor window, List<Episode> episodes, boolean lastOnly) {
    // Match a retracted turn by the user's message, since a short answer such as "OK" may also
    // belong to a later turn.
    List<Episode> questions =
        episodes.stream().filter(episode -> episode.role() == Role.USER).toList();
    return erasure.slots(
        WindowSlotFinder.holding(
            window.messages(),
            lastOnly && !questions.isEmpty() ? questions : episodes,
            redactor,
            lastOnly));
  }

  private static List<MemoryScope> linkedWindows(
      OwnerState state, Predicate<MemoryScope> conversations) {
    return state.windows().links().stream()
        .filter(link -> conversations.test(link.conversation()))
        .map(WindowLink::window)
        .distinct()
        .toList();
  }

  private static Predicate<FactChange> sameValueAs(FactChange chosen) {
    FactKey key = FactKey.of(chosen);
    String value = FactKey.normal(chosen.value());
    return statement ->
        statement.key().equals(key.key())
            && FactKey.of(statement).equals(key)
            && FactKey.normal(statement.value()).equals(value);
  }
}
