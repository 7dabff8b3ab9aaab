package dev.engram4j.internal.memory;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.Turn;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.ErasureSweeper;
import dev.engram4j.internal.erase.ToolEchoes;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.memory.Earnestness.Verdict;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.chat.WindowMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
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
  private final BiConsumer<OwnerState, CommitBuilder> claimIndexing;

  public Recorder(
      OwnerCache owners,
      Settings settings,
      Proposals proposals,
      Earnestness earnestness,
      Eraser eraser,
      BiConsumer<OwnerState, CommitBuilder> claimIndexing) {
    this.owners = owners;
    this.settings = settings;
    this.proposals = proposals;
    this.earnestness = earnestness;
    this.eraser = eraser;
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
   * @param firstTried when an earlier attempt failed, which may have landed all the same
   * @param isPart whether the turn is stored in several writes, so that a known key is no repeat
   */
  public record Delivery(Optional<Since> since, Optional<Instant> firstTried, boolean isPart) {
    public static final Delivery DIRECT = new Delivery(Optional.empty(), Optional.empty(), false);
  }

  /** Stores a turn as one commit, unless its key is known or it was erased while under way. */
  public Turn record(
      MemoryScope scope, List<EpisodeDraft> given, String key, WindowEdit edit, Delivery delivery) {
    long start = System.nanoTime();
    Limits.id("idempotency key", key);
    List<EpisodeDraft> drafts =
        settings.capture().admit(scope, given).stream()
            .map(draft -> draft.time().or(delivery::firstTried).map(draft::time).orElse(draft))
            .toList();
    // Messages that come without episodes get no turn id. Their turn is recorded by a separate
    // call, and erasure matches them to it by text.
    String turnId = given.isEmpty() && edit.earlier() == null ? null : key;
    Since since = delivery.since().orElse(null);
    Verdict verdict = earnestness.judge(scope, drafts);
    Optional<List<Episode>> stored =
        owners.write(
            scope,
            (state, change) -> {
              if (since != null && eraser.stops(state, scope, key, since)) {
                return Optional.empty();
              }
              List<Episode> episodes =
                  delivery.isPart() ? List.of() : state.episodes().turn(scope, key);
              if (episodes.isEmpty() && !isInWindow(state, scope, turnId, edit, delivery)) {
                episodes = addEpisodes(state, change, draft -> key, drafts, verdict);
                addWindow(state, change, edit, delivery, turnId, episodes);
              }
              return Optional.of(episodes);
            });
    if (stored.isEmpty()) {
      ErasureSweeper.deleteLeftovers(owners.of(scope));
      eraser.eraseWindows(edit.foreign().map(Scopes::requireConversation).stream().toList());
    }
    List<Episode> episodes = stored.orElse(List.of());
    Duration took = Duration.ofNanos(System.nanoTime() - start);
    settings.listeners().tell(listener -> listener.recorded(episodes.size(), took));
    return handle(scope, key, episodes);
  }

  int recordTurns(MemoryScope scope, List<EpisodeDraft> drafts) {
    List<EpisodeDraft> admitted = settings.capture().admit(scope, drafts);
    Verdict verdict = earnestness.judge(scope, admitted);
    AtomicReference<String> open = new AtomicReference<>(newTurnId());
    Function<EpisodeDraft, String> turnIds =
        draft ->
            open.updateAndGet(
                id ->
                    draft.role() == Role.ASSISTANT || draft.role() == Role.TOOL ? id : newTurnId());
    return ForgetRequests.split(admitted).stream()
        .mapToInt(
            batch ->
                owners.write(
                    scope,
                    (state, change) -> addEpisodes(state, change, turnIds, batch, verdict).size()))
        .sum();
  }

  Turn handle(MemoryScope scope, String id, List<Episode> episodes) {
    return new TurnHandle(id, List.copyOf(episodes), () -> eraser.retract(scope, id));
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
      proposals.extractLocally(state, change, List.of(episode), true, any -> true);
    }
    return episode;
  }

  private List<Episode> addEpisodes(
      OwnerState state,
      CommitBuilder change,
      Function<EpisodeDraft, String> turnIds,
      List<EpisodeDraft> drafts,
      Verdict verdict) {
    List<Episode> episodes = new ArrayList<>();
    List<Episode> telling = new ArrayList<>();
    for (EpisodeDraft draft : drafts) {
      if (draft.id().flatMap(state.episodes()::byId).isPresent()) {
        continue;
      }
      Episode episode =
          Episode.of(
              draft,
              change.nextSerial(),
              turnIds.apply(draft),
              change.scope(),
              change.now(),
              settings.zone(),
              awaitsExtraction(draft));
      Episode stored = ForgetRequests.add(state, change, episode);
      episodes.add(stored);
      if (settings.extractsLocally()
          && draft.yieldsFacts()
          && !verdict.pretended().contains(draft)) {
        ForgetRequests.besideRequest(stored).ifPresent(telling::add);
      }
    }
    if (!episodes.isEmpty()) {
      Limits.atMost(
          "owner " + change.scope().owner(),
          (long) state.size() + episodes.size(),
          Limits.MEMORIES_PER_OWNER,
          "memories with this write");
      proposals.extractLocally(state, change, telling, false, verdict::admits);
      claimIndexing.accept(state, change);
    }
    return episodes;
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
      List<Episode> episodes) {
    // What the turn's tools have recalled may have been erased since.
    Predicate<Since> isOvertaken =
        since -> state.erasures().reached(Marker.Reach.ANY_ITEM, since, change.now());
    List<WindowMessage> messages =
        delivery.since().filter(isOvertaken).isPresent()
            ? ToolEchoes.withoutListings(edit.messages())
            : edit.messages();
    if (!messages.isEmpty()) {
      WindowEditor window = new WindowEditor(state, change.scope());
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
    return delivery.firstTried().isPresent()
        && Collections.indexOfSubList(List.copyOf(window.messages().values()), edit.messages())
            >= 0;
  }
}
