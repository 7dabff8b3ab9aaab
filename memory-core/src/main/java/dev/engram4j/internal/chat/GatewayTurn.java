package dev.engram4j.internal.chat;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Turn;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.chat.ChatGateway.Briefing;
import dev.engram4j.internal.journal.Since;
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

/** A turn on a gateway. No lock is held while the store is called. */
final class GatewayTurn implements ChatTurn {
  private final ChatGateway gateway;
  private final MemoryScope scope;
  private final String id;
  private final String source;

  private final boolean recordsSteps;
  private final RequestFitter fitter;
  private final ToolRuns toolRuns;
  private final Speech speech = new Speech();

  private volatile Optional<MemoryScope> foreignWindow = Optional.empty();
  private volatile @Nullable Briefing briefing;
  private volatile String block = "";
  private volatile Since since;
  private volatile Query query;

  private volatile boolean isListed;
  private volatile boolean followsHistory;
  private volatile boolean recalls = true;
  private volatile boolean readsWindow = true;

  GatewayTurn(
      ChatGateway gateway,
      MemoryScope scope,
      String id,
      String source,
      Query query,
      WindowLimit limit) {
    this.gateway = gateway;
    this.scope = scope;
    this.id = id;
    this.source = source;
    this.query = query;
    RecallProfile profile = query.profile().orElseGet(() -> gateway.profile(scope));
    this.recordsSteps = profile.recordsSteps();
    this.toolRuns = new ToolRuns(profile.failedWhen());
    this.fitter = new RequestFitter(limit, gateway::countTokens);
    this.since = gateway.now(scope);
  }

  @Override
  public MemoryScope scope() {
    return scope;
  }

  @Override
  public boolean isTemporary() {
    return gateway.isTemporary();
  }

  @Override
  public boolean recordsSteps() {
    return recordsSteps;
  }

  @Override
  public void userSaid(String text, @Nullable String speaker) {
    speech.add(text, speaker);
  }

  @Override
  public synchronized void userSaid(String message, UserWords words, @Nullable String speaker) {
    boolean isFilled = !words.text().equals(message);
    boolean isTask = isFilled && recordsSteps;
    String text = message;
    if (isFilled && !isTask) {
      // The label that tells a secret may be in the template's fixed text.
      text = Rewording.of(message, gateway.redact(message)).ofMessage(words.text());
    }
    userSaid(text, speaker);
    if (isFilled) {
      query = query.text(Limits.clip(text));
    }
    if (isTask || !words.areOwn()) {
      skipFacts();
    }
  }

  @Override
  public void skipFacts() {
    speech.skipFacts();
  }

  @Override
  public synchronized boolean sent(String written, String sent) {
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
    if (recordsSteps) {
      skipFacts();
    }
  }

  @Override
  public void listById() {
    isListed = scope.conversation().isPresent();
  }

  @Override
  public void followHistory() {
    followsHistory = true;
  }

  @Override
  public List<WindowMessage> window() {
    return gateway.before(scope, null, true, Set.of()).window();
  }

  @Override
  public void linkWindow(MemoryScope window) {
    foreignWindow = Optional.of(window);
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
  public List<WindowMessage> begin(Set<String> sent) {
    Briefing read =
        gateway.before(scope, recalls ? query : null, readsWindow, sent, continuity(sent));
    block =
        Block.with(
            read.recollection().map(Recollection::asPrompt).orElse(""),
            read.digest().text(fitter.lastingFrom(read.window())));
    since = read.since();
    briefing = read;
    return read.window();
  }

  /**
   * Of a named owner, only a chat's digest is at stake, and only if its window is out of our sight.
   */
  private Optional<Continuity> continuity(Set<String> sent) {
    boolean matters = Scopes.isUnnamed(scope) || (!readsWindow && !recordsSteps);
    return followsHistory && matters && scope.conversation().isPresent()
        ? Optional.of(
            new Continuity(
                source, readsWindow ? Optional.of(scope) : foreignWindow, sent, gateway::redact))
        : Optional.empty();
  }

  @Override
  public void beginWith(Recollection found) {
    briefing = new Briefing(List.of(), Optional.of(found), since);
  }

  @Override
  public boolean hasBegun() {
    return briefing != null;
  }

  @Override
  public Optional<Recollection> recollection() {
    return Optional.ofNullable(briefing).flatMap(Briefing::recollection);
  }

  @Override
  public String block() {
    return block;
  }

  @Override
  public <T> List<T> fit(List<T> messages, MessageShape<T> shape) {
    return fitter.fit(messages, shape, block, result -> result + cureFor(result));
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
    if (recordsSteps) {
      toolRuns.add(new ToolRun(callId, tool, arguments, result, failed));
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
    List<EpisodeDraft> episodes = recordsSteps ? takeUnsaved() : List.of();
    if (!episodes.isEmpty()) {
      gateway.after(completed(episodes, List.of(), Integer.MAX_VALUE));
    }
  }

  @Override
  public void saveSteps(List<WindowMessage> earlier, List<WindowMessage> messages) {
    gateway.save(earlier, completed(takeUnsaved(), messages, Integer.MAX_VALUE));
  }

  @Override
  public Optional<Turn> complete(String answer, List<WindowMessage> messages) {
    return store(
        takeUnsaved(answer, true),
        !recordsSteps && speech.isVerdict(answer) ? List.of() : messages);
  }

  @Override
  public Optional<Turn> completePartly(String answer, List<WindowMessage> messages) {
    return store(takeUnsaved(answer, false), messages);
  }

  private Optional<Turn> store(List<EpisodeDraft> episodes, List<WindowMessage> messages) {
    long added = messages.stream().filter(one -> one.type() != WindowMessage.Type.SYSTEM).count();
    return gateway.after(completed(episodes, messages, fitter.windowSize(added)));
  }

  @Override
  public Turn save(String answer, List<WindowMessage> earlier, List<WindowMessage> messages) {
    return gateway.save(earlier, completed(takeUnsaved(answer, true), messages, Integer.MAX_VALUE));
  }

  @Override
  public Optional<Turn> fail(Throwable cause, boolean omitMessage) {
    if (!hasSteps()) {
      return Optional.empty();
    }
    List<EpisodeDraft> episodes = takeUnsaved();
    episodes.add(Steps.runFailed(task(), cause, !omitMessage));
    try {
      return gateway.after(completed(episodes, List.of(), Integer.MAX_VALUE));
    } catch (RuntimeException e) {
      cause.addSuppressed(e);
      return Optional.empty();
    }
  }

  private String task() {
    return speech.onlyMessage().orElse(query.text());
  }

  private List<EpisodeDraft> takeUnsaved(String reply, boolean isFinal) {
    String answer = ThinkTags.strip(reply);
    List<EpisodeDraft> episodes = takeUnsaved();
    if (!answer.isBlank() && (recordsSteps || !speech.isData(answer))) {
      episodes.add(
          recordsSteps && isFinal
              ? Steps.runEnded(answer)
              : EpisodeDraft.assistant(Limits.clip(answer)));
    }
    return episodes;
  }

  private synchronized List<EpisodeDraft> takeUnsaved() {
    List<EpisodeDraft> episodes = new ArrayList<>(speech.takeUnsaved());
    episodes.addAll(toolRuns.take());
    return episodes;
  }

  private CompletedTurn completed(
      List<EpisodeDraft> episodes, List<WindowMessage> messages, int maxMessages) {
    List<EpisodeDraft> stamped =
        episodes.stream()
            .map(speech::masked)
            .map(episode -> query.zone().map(episode::zone).orElse(episode).source(source))
            .toList();
    List<EpisodeDraft> named =
        recordsSteps
            ? stamped.stream().map(episode -> episode.id("e-" + Names.random())).toList()
            : stamped;
    return new CompletedTurn(
        scope,
        id,
        named,
        speech.masked(messages),
        maxMessages,
        foreignWindow,
        Optional.of(since),
        recordsSteps,
        isListed);
  }
}
