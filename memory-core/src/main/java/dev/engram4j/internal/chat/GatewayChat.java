package dev.engram4j.internal.chat;

import static java.util.Objects.requireNonNull;

import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.MessageShape;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import dev.engram4j.spi.chat.Windows;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A gateway as adapters see it. */
public record GatewayChat(ChatGateway gateway) implements Chat {
  @Override
  public ChatTurn openTurn(
      MemoryScope scope, String id, String source, Query query, WindowLimit limit) {
    return new GatewayTurn(
        gateway,
        requireNonNull(scope, "scope"),
        Limits.id("turn's id", id),
        Limits.id("source", source),
        requireNonNull(query, "query"),
        requireNonNull(limit, "limit"));
  }

  @Override
  public Chat temporary() {
    return new GatewayChat(gateway.temporary());
  }

  @Override
  public boolean failsTurns() {
    return gateway.failsTurns();
  }

  @Override
  public Windows windows() {
    return gateway.windows();
  }

  @Override
  public List<WindowMessage> readWindow(MemoryScope conversation) {
    return gateway.before(conversation, null, true, Set.of()).window();
  }

  @Override
  public void appendToWindow(
      MemoryScope conversation, List<WindowMessage> messages, int maxMessages) {
    String id = UUID.randomUUID().toString();
    gateway.after(
        new CompletedTurn(conversation, id, List.of(), messages, maxMessages, Optional.empty())
            .listed());
  }

  @Override
  public <T> Optional<T> byDeadline(Supplier<T> work) {
    return gateway.byDeadline(work);
  }

  @Override
  public <T> List<T> fit(
      List<T> messages, MessageShape<T> shape, WindowLimit limit, UnaryOperator<String> withCure) {
    return new RequestFitter(limit, gateway::countTokens).fit(messages, shape, "", withCure);
  }

  @Override
  public <T> List<T> trim(List<T> messages, MessageShape<T> shape, WindowLimit limit) {
    RequestFitter fitter = new RequestFitter(limit, gateway::countTokens);
    fitter.fit(messages, shape, "", UnaryOperator.identity());
    int question = messages.stream().map(shape::type).toList().lastIndexOf(WindowMessage.Type.USER);
    return WindowRules.trim(
        messages, fitter.windowSize(messages.size() - (long) question), shape::type);
  }
}
