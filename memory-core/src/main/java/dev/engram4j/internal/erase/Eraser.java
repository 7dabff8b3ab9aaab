package dev.engram4j.internal.erase;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Plan;
import dev.engram4j.internal.journal.Since;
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
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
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
    /** In a linked window only the last exchange with these words goes, and earlier ones stay. */
    RETRACTION,
    /** A merge's copy goes only once the new text is stored, so that a failure cannot lose both. */
    CORRECTION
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

  /** Erases the episode or fact with an id, if the scope sees it. */
  public Counts erase(MemoryScope scope, String id) {
    return run(
        owners.of(scope),
        ErasureKind.PLAIN,
        (state, change) -> {
          List<Episode> chosen = state.episodes().byId(scope, id).stream().toList();
          ErasurePlan erasure = asked(state, chosen, false);
          if (chosen.stream().anyMatch(Withholdings::isRequest)) {
            erasure.reviving();
          }
          state.facts().change(id).stream()
              .filter(fact -> Scopes.sees(scope, fact.scope()))
              .forEach(fact -> erasure.factChanges(FactErasure.sameValueAs(fact)));
          return erasure.writeTo(change);
        });
  }

  /** Erases a turn as though it had never been said, so the facts that it ended hold again. */
  public void retract(MemoryScope scope, String turnId) {
    run(
        owners.of(scope),
        ErasureKind.RETRACTION,
        (state, change) ->
            asked(state, state.episodes().turn(scope, turnId), true)
                .slots(
                    state.windows().slots(Scopes.conversationOf(scope)).stream()
                        .filter(slot -> turnId.equals(slot.turnId()))
                        .toList())
                .reviving()
                .writeTo(change));
  }

  /**
   * Erases episodes that the state itself picks, with their messages and fact changes, as part of a
   * larger plan. Summaries stay. Follow the write with {@link ErasureSweeper#finish}.
   */
  public Counts eraseWithin(OwnerState state, CommitBuilder change, List<Episode> episodes) {
    return new ErasurePlan(state).episodes(episodes).withMessages(redactor, false).writeTo(change);
  }

  /** Takes fact changes back within a larger plan, so that the facts that they ended hold again. */
  public static void withdraw(OwnerState state, CommitBuilder change, Set<FactChange> changes) {
    new ErasurePlan(state).factChanges(changes::contains).reviving().writeTo(change);
  }

  /** Erases the notes that a repair has left without their message, which they quote. */
  public static void eraseStrayNotes(OwnerJournal journal) {
    journal.upkeep((state, change) -> new ErasurePlan(state).strayNotes().writeTo(change));
  }

  /** Erases the episode that a function picks, in the same commit as what {@code then} adds. */
  public <T> T replace(
      MemoryScope scope, Function<OwnerState, Episode> pick, Function<Episode, Plan<T>> then) {
    return run(
        owners.of(scope),
        ErasureKind.CORRECTION,
        (state, change) -> {
          Episode old = pick.apply(state);
          asked(state, List.of(old), false).writeTo(change);
          return then.apply(old).decide(state, change);
        });
  }

  /** Erases and rewrites what a function picks, here and in the windows that the owner links to. */
  public Counts redact(MemoryScope scope, Function<OwnerState, Redaction> pick) {
    OwnerJournal journal = owners.of(scope);
    List<MemoryScope> linked = journal.read(Eraser::linkedWindows);
    if (!linked.isEmpty()) {
      Mentions mentions = journal.readCached(pick).mentions();
      inWindows(
          linked, (state, window) -> new ErasurePlan(state).masking(mentions, List.of(window)));
    }
    return run(
        journal,
        ErasureKind.PLAIN,
        (state, change) -> {
          Redaction redaction = pick.apply(state);
          return asked(state, redaction.erased(), false)
              .factChanges(redaction.facts()::contains)
              .rewriting(redaction.rewritten())
              .masking(
                  redaction.mentions(),
                  state.windows().conversations().stream().filter(redaction.reach()).toList())
              .writeTo(change);
        });
  }

  /** Erases a conversation, in every service if the scope names no agent. */
  public Counts eraseInEachService(MemoryScope scope) {
    MemoryScope conversation = Scopes.requireConversation(scope);
    return owners.read(conversation, state -> placesOf(conversation, state)).stream()
        .map(this::eraseConversation)
        .reduce(Counts.NONE, Counts::plus);
  }

  /** Returns a conversation, and the same in each service that has a part in it. */
  private static List<MemoryScope> placesOf(MemoryScope conversation, OwnerState state) {
    Set<String> agents = new HashSet<>(state.episodes().agents());
    state.windows().conversations().forEach(window -> window.agent().ifPresent(agents::add));
    return Scopes.andServices(conversation, agents).toList();
  }

  /** Erases a conversation with its window, and the windows that other owners hold for it. */
  public Counts eraseConversation(MemoryScope scope) {
    MemoryScope conversation = Scopes.requireConversation(scope);
    OwnerJournal journal = owners.of(conversation);
    Counts linked = eraseWindows(journal.read(state -> linkedWindows(state, conversation::equals)));
    Plan<Counts> own =
        (state, change) ->
            new ErasurePlan(state).wholeConversation(conversation, clock.instant()).writeTo(change);
    return linked.plus(run(journal, ErasureKind.PLAIN, own));
  }

  /** Erases an owner, and the windows that it links to. Nothing of it need be readable. */
  public Counts eraseOwner(MemoryScope owner) {
    return eraseOwner(owners.of(Scopes.requireOwner(owner)), state -> true);
  }

  /** Stops the turns of a tenant that are under way on this instance. */
  void noteErased(String tenant) {
    erasedTenants.put(tenant, clock.instant());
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
    return inWindows(windows, (state, window) -> new ErasurePlan(state).window(window));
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

  /** Returns the reach of an erasure of a whole owner, which stops all of its turns. */
  Reach wholeOwner() {
    return new Reach(clock.instant(), Set.of(Reach.OWNER));
  }

  /** Erases an owner if its state passes a test, and in any case its copies elsewhere. */
  Counts eraseOwner(OwnerJournal journal, Predicate<OwnerState> when) {
    Counts linked = eraseWindows(journal.readRegardless(Eraser::linkedWindows));
    journal
        .readRegardless(state -> Originals.ifMerging(state, any -> true))
        .ifPresent(this::eraseCopies);
    return linked.plus(eraseJournal(journal, wholeOwner(), when));
  }

  /** Erases all that is in one journal, and nothing that it links to. */
  private Counts eraseJournal(OwnerJournal journal, Reach reach, Predicate<OwnerState> when) {
    record Erased(Counts counts, Optional<MemoryScope> owner, Optional<Originals> merging) {}
    Erased erased =
        journal.upkeepRegardless(
            (state, change) -> {
              if (when.test(state)) {
                change.mark(new Marker.Everything(reach));
              }
              return new Erased(
                  sizeOf(state),
                  state.owner(),
                  reach.equals(Reach.NONE)
                      ? Optional.empty()
                      : Originals.ifMerging(state, any -> true));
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
    Optional<Originals> copied =
        journal.read(
            state ->
                state.forwardedTo().isEmpty() && state.windows().links().isEmpty()
                    ? Optional.empty()
                    : Optional.of(
                        Originals.of(state, journal.preview(state, plan).erased()::contains)));
    copied.ifPresent(originals -> eraseFromLinks(originals, kind == ErasureKind.RETRACTION));
    copied.filter(any -> kind != ErasureKind.CORRECTION).ifPresent(this::eraseCopies);

    record Decided<R>(R result, Optional<Originals> merging) {}
    Decided<T> erased =
        journal.upkeep(
            (state, change) ->
                new Decided<>(
                    plan.decide(state, change),
                    Originals.ifMerging(state, change.erased()::contains)));
    erased.merging().ifPresent(this::eraseCopies);
    sweep(journal);
    if (erased.merging().isPresent()) {
      // Any write makes the merge copy what is new, such as the replacement in a correction.
      journal.write(journal.owner(), (state, change) -> true);
    }
    return erased.result();
  }

  /** Erases the copies that a merge has made, if one is under way. */
  private void eraseCopies(Originals originals) {
    MemoryScope target = originals.mergedInto();
    if (target != null) {
      run(
          owners.of(target),
          ErasureKind.PLAIN,
          (state, change) -> {
            ErasurePlan erasure = asked(state, originals.episodesIn(state), false).evenIfEmpty();
            return originals.addCopies(erasure, state, target).writeTo(change);
          });
    }
  }

  private void eraseFromLinks(Originals originals, boolean lastOnly) {
    for (WindowLink link : originals.links()) {
      ToolEchoes echoes = new ToolEchoes(originals.episodes(), originals.facts());
      List<Episode> said = originals.saidIn(link.conversation());
      inWindows(
          List.of(link.window()),
          (state, window) ->
              new ErasurePlan(state)
                  .slots(echoes.in(state, List.of(window)))
                  .slots(WindowSlotFinder.holding(state, window, said, redactor, lastOnly)));
    }
  }

  /**
   * Erases from windows that other owners hold. If such an owner is a visitor and cannot be read,
   * all of it is erased instead.
   */
  Counts inWindows(
      List<MemoryScope> windows, BiFunction<OwnerState, MemoryScope, ErasurePlan> erasure) {
    Counts total = Counts.NONE;
    for (MemoryScope window : windows) {
      OwnerJournal journal = owners.of(window);
      if (window.ownerKind() == MemoryScope.OwnerKind.VISITOR
          && !journal.readRegardless(OwnerState::isWhole)) {
        total = total.plus(eraseJournal(journal, Reach.NONE, state -> true));
      } else {
        total =
            total.plus(
                journal.upkeep((state, change) -> erasure.apply(state, window).writeTo(change)));
        sweep(journal);
      }
    }
    return total;
  }

  private void sweep(OwnerJournal journal) {
    forgetQueries.accept(journal.owner());
    ErasureSweeper.finish(journal);
  }

  /** Returns the erasure of episodes that somebody has asked for, with all that repeats them. */
  private ErasurePlan asked(OwnerState state, List<Episode> episodes, boolean lastOnly) {
    return new ErasurePlan(state)
        .episodes(episodes)
        .withMessages(redactor, lastOnly)
        .withSummaries()
        .askedAt(clock.instant());
  }

  /** Returns the windows that other owners hold for this one's conversations. */
  static List<MemoryScope> linkedWindows(OwnerState state) {
    return linkedWindows(state, any -> true);
  }

  private static List<MemoryScope> linkedWindows(
      OwnerState state, Predicate<MemoryScope> conversations) {
    return state.windows().links().stream()
        .filter(link -> conversations.test(link.conversation()))
        .map(WindowLink::window)
        .distinct()
        .toList();
  }
}
