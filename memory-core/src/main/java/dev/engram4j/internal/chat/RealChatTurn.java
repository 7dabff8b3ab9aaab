package dev.engram4j.internal.chat;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Turn;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.erase.Ruling;
import dev.engram4j.internal.memory.Capture;
import dev.engram4j.internal.memory.Recorder.WindowEdit;
import dev.engram4j.internal.recall.Block;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.MessageShape;
import dev.engram4j.spi.chat.UserWords;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One turn, from top to bottom:
 *
 * <ol>
 *   <li>The adapter tells what the user said, and what kind of call this is.
 *   <li>The turn reads its owner: the window, the digest and what bears on the message.
 *   <li>Each request to the model is fitted to its tokens, and tools report their runs.
 *   <li>The turn ends, and its episodes and its messages are stored.
 * </ol>
 *
 * <p>A chat's turn is stored as one commit, when it ends. An agent's run is a turn too, but it is
 * stored step by step, since its tools have had their effects even if it never ends.
 *
 * <p>{@link ChatTurn} describes each method. No lock is held while the store is called.
 */
final class RealChatTurn implements ChatTurn {
  private final RealChat chat;
  private final MemoryScope scope;
  private final String id;
  private final String source;

  /** Whether this is an agent's run and not a chat. */
  private final boolean isRun;

  private final Speech speech = new Speech();
  private final RequestFitter fitter;
  private final ToolRuns toolRuns;

  private volatile Query query;
  private volatile boolean recalls = true;
  private volatile boolean readsWindow = true;

  /** Whether the adapter sends a history that the application may clear without telling us. */
  private volatile boolean followsHistory;

  /** Whether to list the conversation by its id, for calls such as {@code ChatMemory.clear(id)}. */
  private volatile boolean isListed;

  /**
   * Where a framework's own chat memory keeps this conversation, so that erasure reaches it too.
   */
  private volatile Optional<MemoryScope> foreignWindow = Optional.empty();

  /** What the turn has read of its owner, and when. An erasure after that moment stops the turn. */
  private volatile Briefing briefing;

  private volatile boolean hasBegun;
  private volatile String block = "";

  RealChatTurn(
      RealChat chat, MemoryScope scope, String id, String source, Query query, WindowLimit limit) {
    this.chat = chat;
    this.scope = scope;
    this.id = id;
    this.source = source;
    this.query = query;
    RecallProfile profile =
        query.profile().orElseGet(() -> chat.settings().ranking().profiles().apply(scope));
    this.isRun = profile.recordsSteps();
    this.toolRuns = new ToolRuns(profile.failedWhen());
    this.fitter = chat.fitter(limit);
    this.briefing = Briefing.of(List.of(), chat.now(scope));
  }

  @Override
  public MemoryScope scope() {
    return scope;
  }

  @Override
  public boolean isTemporary() {
    return chat.isTemporary();
  }

  @Override
  public boolean recordsSteps() {
    return isRun;
  }

  // 1. What the user said, and what kind of call this is.

  @Override
  public void userSaid(String text, @Nullable String speaker) {
    speech.add(text, speaker);
  }

  @Override
  public synchronized void userSaid(String message, UserWords words, @Nullable String speaker) {
    boolean isFromTemplate = !words.text().equals(message);
    boolean isTask = isFromTemplate && isRun;
    String text = message;
    if (isFromTemplate && !isTask) {
      // The whole message is redacted first, since "Password:" may be in the template's fixed text.
      text = Rewording.of(message, chat.settings().redact(message)).ofMessage(words.text());
    }
    userSaid(text, speaker);
    if (isFromTemplate) {
      query = query.text(Limits.clip(text));
    }
    if (isTask || !words.areOwn()) {
      skipFacts();
    }
  }

  @Override
  public synchronized boolean sent(String written, String sent) {
    // What the application has masked for the model is neither searched for nor stored.
    Rewording change = Rewording.of(written, sent);
    if (change.changesAnything()) {
      speech.reword(change);
      query = query.text(Limits.clip(change.ofMessage(query.text())));
    }
    return !change.leavesNothing();
  }

  @Override
  public void answersWithData() {
    speech.answerWithData();
    if (isRun) {
      skipFacts();
    }
  }

  @Override
  public void skipFacts() {
    speech.skipFacts();
  }

  @Override
  public void skipRecall() {
    recalls = false;
  }

  @Override
  public void skipWindow() {
    readsWindow = false;
  }

  @Override
  public void followHistory() {
    followsHistory = true;
  }

  @Override
  public void listById() {
    isListed = hasConversation();
  }

  @Override
  public void linkWindow(MemoryScope window) {
    foreignWindow = Optional.of(window);
  }

  // 2. Reading the owner, by the deadline.

  @Override
  public List<WindowMessage> window() {
    return chat.readWindow(scope);
  }

  @Override
  public List<WindowMessage> begin(Set<String> sent) {
    Optional<TurnReader.Utterance> words = speech.ownWords(id);
    boolean wantsWindow = readsWindow && hasConversation();
    Briefing read =
        chat.read(
            new TurnReader.Request(
                scope,
                chat.now(scope),
                recalls ? query : null,
                wantsWindow,
                sent,
                historyToCheck(sent),
                words));
    List<WindowMessage> window = read.messages();
    String recalled = read.recollection().map(Recollection::asPrompt).orElse("");
    // A long tool loop can push old messages out of the window, so the digest covers those too.
    int firstSureToBeSent = fitter.lastingFrom(window);
    // The model hears of a request even if recall was late.
    String note =
        read.ruling()
            .map(Ruling::note)
            .or(() -> words.flatMap(said -> chat.unheard(said, read)))
            .filter(text -> !recalled.contains(text))
            .orElse("");
    block =
        Block.with(
            recalled,
            read.digest().text(firstSureToBeSent) + (recalls ? read.notice() + note : ""));
    briefing = read;
    hasBegun = true;
    return window;
  }

  @Override
  public void beginWith(Recollection found) {
    // LangChain4j's content retriever has put this into the prompt, so the block stays empty.
    briefing = briefing.with(Optional.of(found));
    hasBegun = true;
  }

  /**
   * Returns the history to compare with the last stored turn, to notice that the application has
   * cleared it. That matters in two cases. In a conversation without a user, nothing from before a
   * clear may be recalled. In a user's chat whose window is kept elsewhere, the digest must start
   * anew.
   */
  private Optional<Continuity> historyToCheck(Set<String> sent) {
    boolean matters = Scopes.isUnnamed(scope) || (!readsWindow && !isRun);
    if (!followsHistory || !matters || !hasConversation()) {
      return Optional.empty();
    }
    Optional<MemoryScope> window = readsWindow ? Optional.of(scope) : foreignWindow;
    return Optional.of(new Continuity(source, window, sent, chat.settings()::redact));
  }

  @Override
  public boolean hasBegun() {
    return hasBegun;
  }

  @Override
  public Optional<Recollection> recollection() {
    return briefing.recollection();
  }

  @Override
  public String block() {
    return block;
  }

  // 3. Requests to the model, and the tools that it calls.

  @Override
  public <T> List<T> fit(List<T> messages, MessageShape<T> shape) {
    return fitter.fit(
        briefing.history().without(messages, shape),
        shape,
        block,
        result -> result + cureFor(result));
  }

  @Override
  public String cureFor(String result) {
    return recollection().map(found -> toolRuns.cureFor(result, found)).orElse("");
  }

  @Override
  public Stream<String> shortenedResults() {
    return fitter.shortened();
  }

  @Override
  public void toolRan(
      @Nullable String callId,
      String tool,
      @Nullable String arguments,
      @Nullable String result,
      boolean failed) {
    if (isRun) {
      toolRuns.add(
          new ToolRuns.Run(
              callId,
              tool,
              requireNonNullElse(arguments, ""),
              requireNonNullElse(result, ""),
              failed));
    }
  }

  @Override
  public void toolFailed(@Nullable String callId) {
    toolRuns.markFailed(callId);
  }

  @Override
  public boolean hasSteps() {
    return toolRuns.any();
  }

  @Override
  public void saveSteps() {
    List<EpisodeDraft> episodes = isRun ? takeUnsaved() : List.of();
    if (!episodes.isEmpty()) {
      chat.storeByDeadline(adding(episodes, List.of()));
    }
  }

  /** LangChain4j's chat memories read a window back at once, so this waits for the store. */
  @Override
  public void saveSteps(List<WindowMessage> earlier, List<WindowMessage> messages) {
    chat.store(replacing(takeUnsaved(), earlier, messages));
  }

  // 4. The end of the turn.

  @Override
  public Optional<Turn> complete(String answer, List<WindowMessage> messages) {
    boolean isChat = isRun || !speech.isVerdict(answer);
    return chat.storeByDeadline(adding(endingIn(answer, true), isChat ? messages : List.of()));
  }

  @Override
  public Optional<Turn> completePartly(String answer, List<WindowMessage> messages) {
    return chat.storeByDeadline(adding(endingIn(answer, false), messages));
  }

  @Override
  public Turn save(String answer, List<WindowMessage> earlier, List<WindowMessage> messages) {
    return chat.store(replacing(endingIn(answer, true), earlier, messages));
  }

  @Override
  public Optional<Turn> fail(Throwable cause, boolean omitMessage) {
    if (!hasSteps()) {
      return Optional.empty();
    }
    List<EpisodeDraft> episodes = takeUnsaved();
    episodes.add(Steps.runFailed(speech.onlyMessage().orElse(query.text()), cause, !omitMessage));
    try {
      return chat.storeByDeadline(adding(episodes, List.of()));
    } catch (RuntimeException e) {
      cause.addSuppressed(e);
      return Optional.empty();
    }
  }

  /** Returns the episodes that are not stored yet, with the answer unless that is blank or data. */
  private List<EpisodeDraft> endingIn(String reply, boolean isFinal) {
    String answer = Capture.answerIn(reply);
    List<EpisodeDraft> episodes = takeUnsaved();
    if (!answer.isBlank() && (isRun || !speech.isData(answer))) {
      episodes.add(
          isRun && isFinal ? Steps.runEnded(answer) : EpisodeDraft.assistant(Limits.clip(answer)));
    }
    return episodes;
  }

  private synchronized List<EpisodeDraft> takeUnsaved() {
    List<EpisodeDraft> episodes = new ArrayList<>(speech.takeUnsaved());
    episodes.addAll(toolRuns.take());
    return episodes;
  }

  /** Adds messages to the window, which then loses the turns that no longer fit a request. */
  private CompletedTurn adding(List<EpisodeDraft> episodes, List<WindowMessage> messages) {
    long added = messages.stream().filter(one -> one.type() != WindowMessage.Type.SYSTEM).count();
    List<WindowMessage> kept = hasConversation() ? speech.masked(messages) : List.of();
    return completed(episodes, WindowEdit.adding(kept, fitter.windowSize(added), foreignWindow));
  }

  /** Sets the window to the earlier messages, followed by this turn's. */
  private CompletedTurn replacing(
      List<EpisodeDraft> episodes, List<WindowMessage> earlier, List<WindowMessage> messages) {
    return completed(
        episodes, WindowEdit.replacing(earlier, speech.masked(messages), foreignWindow));
  }

  private CompletedTurn completed(List<EpisodeDraft> episodes, WindowEdit edit) {
    List<EpisodeDraft> labelled =
        episodes.stream().map(speech::masked).map(this::labelled).toList();
    return new CompletedTurn(
        scope, id, labelled, edit, briefing.since(), isRun, isListed, briefing.startsAnew());
  }

  /** A run's episodes get their ids now, so that a write that is tried again adds none twice. */
  private EpisodeDraft labelled(EpisodeDraft episode) {
    EpisodeDraft placed = query.zone().map(episode::zone).orElse(episode).source(source);
    return isRun ? placed.id("e-" + Names.random()) : placed;
  }

  private boolean hasConversation() {
    return scope.conversation().isPresent();
  }
}
