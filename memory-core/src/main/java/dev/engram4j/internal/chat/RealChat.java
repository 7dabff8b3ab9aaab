package dev.engram4j.internal.chat;

import static java.util.Objects.requireNonNull;

import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Turn;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.memory.Recorder;
import dev.engram4j.internal.recall.Ranking;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.MessageShape;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import dev.engram4j.spi.chat.Windows;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The memory as adapters use it, and the parts that all its turns share. A temporary chat differs
 * only here, where it reads and writes, so no route can forget that its chat is temporary.
 *
 * @param redactor takes the secrets out of a text, as they are before it is stored
 */
public record RealChat(
    TurnReader reader,
    TurnWriter writer,
    TemporaryWindows temporaryWindows,
    Ranking ranking,
    UnaryOperator<String> redactor,
    Clock clock,
    boolean isTemporary)
    implements Chat {
  @Override
  public ChatTurn openTurn(
      MemoryScope scope, String id, String source, Query query, WindowLimit limit) {
    return new RealChatTurn(
        this,
        requireNonNull(scope, "scope"),
        Limits.id("turn's id", id),
        Limits.id("source", source),
        requireNonNull(query, "query"),
        requireNonNull(limit, "limit"));
  }

  @Override
  public Chat temporary() {
    return new RealChat(reader, writer, temporaryWindows, ranking, redactor, clock, true);
  }

  @Override
  public boolean failsTurns() {
    return reader.deadline().failsTurns();
  }

  @Override
  public Windows windows() {
    return isTemporary ? temporaryWindows : reader.windows();
  }

  @Override
  public List<WindowMessage> readWindow(MemoryScope conversation) {
    boolean hasWindow = conversation.conversation().isPresent();
    return read(new TurnReader.Request(conversation, null, hasWindow, Set.of(), Optional.empty()))
        .messages();
  }

  @Override
  public void appendToWindow(
      MemoryScope conversation, List<WindowMessage> messages, int maxMessages) {
    var edit = new Recorder.WindowEdit(null, messages, maxMessages, Optional.empty());
    storeByDeadline(
        new CompletedTurn(
            conversation, Recorder.newTurnId(), List.of(), edit, now(conversation), false, true));
  }

  @Override
  public <T> Optional<T> byDeadline(Supplier<T> work) {
    return isTemporary ? Optional.of(work.get()) : reader.deadline().attempt(work);
  }

  @Override
  public <T> List<T> fit(
      List<T> messages, MessageShape<T> shape, WindowLimit limit, UnaryOperator<String> withCure) {
    return fitter(limit).fit(messages, shape, "", withCure);
  }

  @Override
  public <T> List<T> trim(List<T> messages, MessageShape<T> shape, WindowLimit limit) {
    RequestFitter fitter = fitter(limit);
    fitter.fit(messages, shape, "", UnaryOperator.identity());
    long lastTurn = messages.size() - (long) shape.lastQuestion(messages);
    return WindowRules.trim(messages, fitter.windowSize(lastTurn), shape::type);
  }

  RequestFitter fitter(WindowLimit limit) {
    return new RequestFitter(limit, ranking.tokenCounter());
  }

  /** Returns the present moment in an owner's journal, without reading the store. */
  Since now(MemoryScope scope) {
    return new Since(clock.instant(), reader.owners().lastSeen(scope), false);
  }

  Briefing read(TurnReader.Request request) {
    MemoryScope scope = request.scope();
    Since since = now(scope);
    if (isTemporary || (request.query() == null && !request.wantsWindow())) {
      return Briefing.of(request.wantsWindow() ? temporaryWindows.held(scope) : List.of(), since);
    }
    return reader.read(request, writer.underWay(scope.owner()), since);
  }

  Optional<Turn> storeByDeadline(CompletedTurn turn) {
    return isTemporary ? Optional.of(temporaryWindows.keep(turn)) : writer.storeByDeadline(turn);
  }

  Turn store(CompletedTurn turn) {
    return isTemporary ? temporaryWindows.keep(turn) : writer.store(turn, Optional.empty());
  }
}
