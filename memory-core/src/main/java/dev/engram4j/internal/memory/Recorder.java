package dev.engram4j.internal.memory;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.Turn;
import dev.engram4j.internal.erase.Asker;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.ErasureSweeper;
import dev.engram4j.internal.erase.LateTurn;
import dev.engram4j.internal.erase.RequestTurn;
import dev.engram4j.internal.erase.Requests;
import dev.engram4j.internal.erase.Ruling;
import dev.engram4j.internal.erase.Selections;
import dev.engram4j.internal.erase.ToolEchoes;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.memory.Earnestness.Verdict;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Serials;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.spi.chat.WindowMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes turns: episodes, the facts that the local extractor finds in them, and the window. */
public final class Recorder {

  private final OwnerCache owners;
  private final Settings settings;
  private final Proposals proposals;
  private final Earnestness earnestness;
  private final Eraser eraser;
  private final Requests requests;
  private final BiConsumer<OwnerState, CommitBuilder> claimIndexing;

  public Recorder(
      OwnerCache owners,
      Settings settings,
      Proposals proposals,
      Earnestness earnestness,
      Eraser eraser,
      Requests requests,
      BiConsumer<OwnerState, CommitBuilder> claimIndexing) {
    this.owners = owners;
    this.settings = settings;
    this.proposals = proposals;
    this.earnestness = earnestness;
    this.eraser = eraser;
    this.requests = requests;
    this.claimIndexing = claimIndexing;
  }

  /** Returns an id for a turn that came without a key. */
  public static String newTurnId() {
    return "t-" + Names.random();
  }

  /**
   * A turn's change to its conversation's window.
   *
   * @param earlier the messages that precede the turn's, or null for those that the window holds
   * @param foreign a window under another owner that holds this conversation
   */
  public record WindowEdit(
      @Nullable List<WindowMessage> earlier,
      List<WindowMessage> messages,
      int maxMessages,
      Optional<MemoryScope> foreign) {
    public static final WindowEdit NONE = adding(List.of(), 0, Optional.empty());

    public static WindowEdit adding(
        List<WindowMessage> messages, int maxMessages, Optional<MemoryScope> foreign) {
      return new WindowEdit(null, messages, maxMessages, foreign);
    }

    public static WindowEdit replacing(
        List<WindowMessage> earlier, List<WindowMessage> messages, Optional<MemoryScope> foreign) {
      return new WindowEdit(earlier, messages, Integer.MAX_VALUE, foreign);
    }
  }

  /**
   * How a chat's turn comes to be stored.
   *
   * @param since when the turn began; an erasure after that stops it
   * @param arrived when the turn ended, if it comes through the queue
   * @param triedAfter the last commit before its first attempt, if that failed and may have landed
   *     all the same
   * @param isPart whether the turn is stored in several writes, so that a known key is no repeat
   */
  public record Delivery(
      Optional<Since> since, Optional<Instant> arrived, OptionalLong triedAfter, boolean isPart) {
    public static final Delivery DIRECT =
        new Delivery(Optional.empty(), Optional.empty(), OptionalLong.empty(), false);
  }

  /** Stores a turn as one commit, unless its key is known or it was erased while under way. */
  public Turn record(
      MemoryScope scope, List<EpisodeDraft> given, String key, WindowEdit edit, Delivery delivery) {
    long start = System.nanoTime();
    Limits.id("idempotency key", key);
    List<EpisodeDraft> drafts =
        settings.capture().admit(scope, given).stream()
            .map(draft -> draft.time().or(delivery::arrived).map(draft::time).orElse(draft))
            .toList();
    // Messages that come without episodes get no turn id. Their turn is recorded by a separate
    // call, and erasure matches them to it by text.
    String turnId = given.isEmpty() && edit.earlier() == null ? null : key;
    Since since = delivery.since().orElse(null);
    LateTurn late = since == null || drafts.isEmpty() ? null : new LateTurn(scope, key, since);
    Verdict verdict = earnestness.judge(scope, drafts);
    Optional<RequestTurn> request = rule(scope, drafts, key, delivery);
    Optional<List<Episode>> stored =
        owners.write(
            scope,
            (state, change) -> {
              if (since != null && eraser.stops(state, scope, key, since)) {
                return Optional.empty();
              }
              List<Episode> episodes =
                  delivery.isPart() ? List.of() : state.said().turn(scope, key);
              if (episodes.isEmpty() && !isInWindow(state, scope, turnId, edit, delivery)) {
                episodes = newEpisodes(state, change, draft -> key, drafts);
                List<Episode> shown =
                    add(state, change, episodes, verdict, request, !edit.messages().isEmpty());
                addWindow(state, change, edit, delivery, turnId, shown, request);
              }
              return Optional.of(episodes);
            });
    if (stored.isEmpty()) {
      ErasureSweeper.deleteLeftovers(owners.of(scope));
      edit.foreign().map(Scopes::requireConversation).ifPresent(eraser::eraseWindow);
    }
    if (late != null
        && stored.isPresent()
        && owners
            .of(scope)
            .readCached(state -> late.mayBeOvertaken(state, settings.clock().instant()))) {
      late.catchUp(requests);
    }
    List<Episode> episodes = stored.orElse(List.of());
    Duration took = Duration.ofNanos(System.nanoTime() - start);
    owners.listeners().tell(listener -> listener.recorded(episodes.size(), took));
    return handle(scope, key, episodes);
  }

  /** Stores an import's turns. One that may be a request is stored alone, after all before it. */
  int recordTurns(MemoryScope scope, List<EpisodeDraft> drafts, String prefix) {
    List<EpisodeDraft> admitted = settings.capture().admit(scope, drafts);
    Verdict verdict = earnestness.judge(scope, admitted);
    IdentityHashMap<EpisodeDraft, String> turnIds = new IdentityHashMap<>();
    List<List<EpisodeDraft>> batches = new ArrayList<>();
    String turnId = "";
    boolean asks = true;
    for (EpisodeDraft draft : admitted) {
      if (turnId.isEmpty() || (draft.role() != Role.ASSISTANT && draft.role() != Role.TOOL)) {
        turnId = prefix + Names.random();
        boolean follows = asks;
        asks = draft.yieldsFacts() && requests.isPlain(draft.text());
        if (follows || asks) {
          batches.add(new ArrayList<>());
        }
      }
      turnIds.put(draft, turnId);
      batches.get(batches.size() - 1).add(draft);
    }
    int added = 0;
    for (List<EpisodeDraft> batch : batches) {
      EpisodeDraft first = batch.get(0);
      Optional<RequestTurn> request =
          requests.isPlain(first.text())
              ? rule(scope, batch, requireNonNull(turnIds.get(first)), Delivery.DIRECT)
              : Optional.empty();
      added +=
          owners.write(
              scope,
              (state, change) -> {
                List<Episode> episodes = newEpisodes(state, change, turnIds::get, batch);
                add(state, change, episodes, verdict, request, false);
                return episodes.size();
              });
    }
    return added;
  }

  /**
   * Carries out the request that a turn's first messages make, as of the time when they were said,
   * unless the turn has done so when it began. A later part of a run has only stored messages.
   */
  private Optional<RequestTurn> rule(
      MemoryScope scope, List<EpisodeDraft> drafts, String key, Delivery delivery) {
    List<EpisodeDraft> said = drafts.stream().takeWhile(EpisodeDraft::yieldsFacts).toList();
    String message = said.stream().map(EpisodeDraft::text).collect(joining("\n"));
    if (said.isEmpty()) {
      return delivery.isPart()
          ? requests.madeIn(scope, key).flatMap(Ruling::turn)
          : Optional.empty();
    }
    EpisodeDraft first = said.get(0);
    Predicate<OwnerState> isNew =
        state ->
            state.said().turn(scope, key).isEmpty()
                && first.id().flatMap(state.said()::byId).isEmpty()
                && delivery
                    .since()
                    .filter(since -> eraser.stops(state, scope, key, since))
                    .isEmpty();
    if (!requests.mayChange(message) || !owners.read(scope, isNew::test)) {
      return Optional.empty();
    }
    Instant time =
        delivery.since().map(Since::time).or(first::time).orElseGet(settings.clock()::instant);
    return requests
        .honour(Asker.at(scope, first.speaker(), key, time), message)
        .flatMap(Ruling::turn);
  }

  Turn handle(MemoryScope scope, String id, List<Episode> episodes) {
    return new TurnHandle(
        id,
        List.copyOf(episodes),
        () -> eraser.take(scope, state -> Selections.turn(state, scope, id)));
  }

  /** Adds the episode that takes the place of one that the same change erases. */
  Episode addCorrection(OwnerState state, CommitBuilder change, Episode old, EpisodeDraft draft) {
    Episode episode =
        change.add(
            new Episode(
                change.nextSerial(),
                old.place(),
                old.id(),
                old.turnId(),
                old.scope(),
                old.role(),
                old.speaker(),
                draft.kind().orElseThrow(),
                draft.text(),
                old.time(),
                old.zone(),
                draft.importance().orElseThrow(),
                draft.source(),
                draft.metadata(),
                awaitsExtraction(draft),
                draft.role() == Role.USER && !draft.yieldsFacts()));
    if (settings.extractsLocally() && draft.yieldsFacts()) {
      // A value that somebody has since corrected or retracted by hand stays so.
      Set<String> overruled =
          state.sources().statedIn(old).stream()
              .flatMap(drawn -> state.facts().historyOf(drawn.id()).stream())
              .filter(life -> life.ending() != null && life.ending().episodeId() == null)
              .map(life -> FactKey.normal(life.fact().value()))
              .collect(toSet());
      proposals.extractLocally(
          state,
          change,
          List.of(episode),
          true,
          again -> !overruled.contains(FactKey.normal(again.fact().value())));
    }
    return episode;
  }

  /** Returns the episodes of the drafts whose ids are new. They are not yet in the change. */
  private List<Episode> newEpisodes(
      OwnerState state,
      CommitBuilder change,
      Function<EpisodeDraft, String> turnIds,
      List<EpisodeDraft> drafts) {
    return drafts.stream()
        .filter(draft -> draft.id().flatMap(state.said()::byId).isEmpty())
        .map(
            draft ->
                Episode.of(
                    draft,
                    change.nextSerial(),
                    turnIds.apply(draft),
                    change.scope(),
                    change.now(),
                    settings.zone(),
                    awaitsExtraction(draft)))
        .toList();
  }

  /** Adds episodes with their facts, and returns them as a model may get them. */
  private List<Episode> add(
      OwnerState state,
      CommitBuilder change,
      List<Episode> episodes,
      Verdict verdict,
      Optional<RequestTurn> request,
      boolean hasWindow) {
    if (episodes.isEmpty()) {
      return episodes;
    }
    Limits.atMost(
        "owner " + change.scope().owner(),
        (long) state.size() + episodes.size(),
        Limits.MEMORIES_PER_OWNER,
        "memories with this write");
    List<Episode> shown =
        request
            .map(made -> made.store(state, change, episodes, hasWindow))
            .orElseGet(() -> episodes.stream().map(change::add).toList());
    Set<String> pretended = verdict.pretended().stream().map(EpisodeDraft::text).collect(toSet());
    List<Episode> telling =
        shown.stream()
            .filter(
                one ->
                    settings.extractsLocally()
                        && one.tellsOfUser()
                        && !pretended.contains(one.text()))
            .map(Recorder::besideRequest)
            .toList();
    proposals.extractLocally(state, change, telling, false, verdict::admits);
    claimIndexing.accept(state, change);
    return shown;
  }

  /** "Forget that I have diabetes" states no fact, even if there was none to forget. */
  private static Episode besideRequest(Episode message) {
    return RequestWording.in(message.text())
        .filter(found -> found.isPlain() && found.target() != RequestWording.Target.THIS_MESSAGE)
        .map(
            plain ->
                message.with(
                    plain.clauses().stream()
                        .reduce(message.text(), (text, clause) -> text.replace(clause, "")),
                    message.metadata()))
        .orElse(message);
  }

  private boolean awaitsExtraction(EpisodeDraft draft) {
    return settings.extractsInBackground() && draft.yieldsFacts();
  }

  private static void addWindow(
      OwnerState state,
      CommitBuilder change,
      WindowEdit edit,
      Delivery delivery,
      @Nullable String turnId,
      List<Episode> episodes,
      Optional<RequestTurn> request) {
    // What the turn's tools have recalled may have been erased since.
    Predicate<Since> isOvertaken =
        since -> state.erasures().reached(Marker.Reach.ANY_ITEM, since, change.now());
    List<WindowMessage> messages =
        delivery.since().filter(isOvertaken).isPresent()
            ? ToolEchoes.withoutListings(edit.messages())
            : edit.messages();
    if (!messages.isEmpty()) {
      WindowEditor window = new WindowEditor(state, change.scope());
      // A framework reads back the window of a turn that is still in its tool loop.
      WindowMessage last = messages.get(messages.size() - 1);
      if (request.isPresent()
          && (edit.earlier() == null
              || (last.type() == WindowMessage.Type.ASSISTANT && last.callIds().isEmpty()))) {
        messages = request.get().inWindow(messages);
      }
      if (edit.earlier() == null) {
        window.append(change, messages, edit.maxMessages(), turnId, episodes);
      } else {
        window.replace(change, edit.earlier(), messages, turnId, episodes);
      }
    }
    edit.foreign()
        .map(Scopes::requireConversation)
        .ifPresent(window -> WindowEditor.link(state, change, window));
  }

  private static boolean isInWindow(
      OwnerState state,
      MemoryScope scope,
      @Nullable String turnId,
      WindowEdit edit,
      Delivery delivery) {
    if (edit.messages().isEmpty() || (delivery.isPart() && edit.earlier() != null)) {
      return false;
    }
    WindowEditor window = new WindowEditor(state, scope);
    if (turnId != null) {
      return window.slots().stream().anyMatch(slot -> turnId.equals(slot.turnId()));
    }
    if (delivery.triedAfter().isEmpty()) {
      return false;
    }
    Map<Slot, WindowMessage> since = window.messages();
    since
        .keySet()
        .removeIf(slot -> Serials.sequenceOf(slot.serial()) <= delivery.triedAfter().getAsLong());
    return Collections.indexOfSubList(List.copyOf(since.values()), edit.messages()) >= 0;
  }
}
