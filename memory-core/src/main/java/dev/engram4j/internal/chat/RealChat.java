package dev.engram4j.internal.chat;

import static java.util.Objects.requireNonNull;

import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Turn;
import dev.engram4j.internal.admin.RecentMerges;
import dev.engram4j.internal.erase.Horizons;
import dev.engram4j.internal.erase.Notices;
import dev.engram4j.internal.journal.OfflineOwners;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.memory.Recorder;
import dev.engram4j.internal.memory.Settings;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Workers;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.MessageShape;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import dev.engram4j.spi.chat.Windows;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The memory as adapters use it, and the parts that all its turns share. A temporary chat differs
 * only here, where it reads and writes, so no route can forget that its chat is temporary.
 */
public final class RealChat implements Chat {
  private final Settings settings;
  private final TurnReader reader;
  private final TurnWriter writer;
  private final TemporaryWindows temporaryWindows;
  private final boolean isTemporary;

  /** Takes what to run each time that the store answers again after an outage. */
  public RealChat(
      Settings settings,
      Access online,
      Function<OfflineOwners, Access> offline,
      Horizons horizons,
      RecentMerges merges,
      Workers workers,
      Runnable onReturn) {
    Deadline deadline =
        new Deadline(
            settings.turnDeadline(),
            settings.failTurns(),
            online.owners().store(),
            workers,
            onReturn);
    this.settings = settings;
    this.writer = new TurnWriter(online, horizons, merges, deadline, settings);
    this.reader = new TurnReader(online, offline, writer.queue(), deadline, settings);
    online.owners().orderAfter(writer.queue());
    this.temporaryWindows = new TemporaryWindows(settings.clock());
    this.isTemporary = false;
  }

  private RealChat(RealChat lasting) {
    this.settings = lasting.settings;
    this.reader = lasting.reader;
    this.writer = lasting.writer;
    this.temporaryWindows = lasting.temporaryWindows;
    this.isTemporary = true;
  }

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
    return new RealChat(this);
  }

  @Override
  public boolean failsTurns() {
    return settings.failTurns();
  }

  @Override
  public Windows windows() {
    return isTemporary ? temporaryWindows : reader.online().windows();
  }

  @Override
  public List<WindowMessage> readWindow(MemoryScope conversation) {
    boolean hasWindow = conversation.conversation().isPresent();
    return read(new TurnReader.Request(
            conversation,
            now(conversation),
            null,
            hasWindow,
            Set.of(),
            Optional.empty(),
            Optional.empty()))
        .messages();
  }

  @Override
  public void appendToWindow(
      MemoryScope conversation, List<WindowMessage> messages, int maxMessages) {
    var edit = Recorder.WindowEdit.adding(messages, maxMessages, Optional.empty());
    storeByDeadline(
        new CompletedTurn(
            conversation,
            Recorder.newTurnId(),
            List.of(),
            edit,
            now(conversation),
            false,
            true,
            false));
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

  public Settings settings() {
    return settings;
  }

  /** Drops the windows of some temporary chats. */
  public void eraseTemporary(Predicate<MemoryScope> conversations) {
    temporaryWindows.erase(conversations);
  }

  /** Stores the waiting turns now, and throws if any is left. */
  public void flush() {
    writer.queue().flush();
  }

  /** Gives the queued turns a last chance, and counts the rest as lost. */
  public void close(Duration grace) {
    writer.queue().close(grace);
  }

  boolean isTemporary() {
    return isTemporary;
  }

  /** Returns what to tell the model of words on which a briefing has no ruling. */
  Optional<String> unheard(TurnReader.Utterance words, Briefing briefing) {
    return isTemporary
        ? Optional.empty()
        : reader
            .online()
            .requests()
            .unheard(words.text(), briefing.notice().equals(Notices.NO_PAST));
  }

  RequestFitter fitter(WindowLimit limit) {
    return new RequestFitter(limit, settings.ranking().tokenCounter());
  }

  /** Returns the present moment in an owner's journal, without reading the store. */
  Since now(MemoryScope scope) {
    return reader.online().owners().now(scope);
  }

  Briefing read(TurnReader.Request request) {
    MemoryScope scope = request.scope();

    if (isTemporary || (request.query() == null && !request.wantsWindow())) {
      return Briefing.of(
          request.wantsWindow() ? temporaryWindows.held(scope) : List.of(), request.since());
    }
    return reader.read(request);
  }

  Optional<Turn> storeByDeadline(CompletedTurn turn) {
    return isTemporary ? Optional.of(temporaryWindows.keep(turn)) : writer.storeByDeadline(turn);
  }

  Turn store(CompletedTurn turn) {
    return isTemporary ? temporaryWindows.keep(turn) : writer.store(turn);
  }
}
