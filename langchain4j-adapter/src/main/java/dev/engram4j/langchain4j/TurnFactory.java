package dev.engram4j.langchain4j;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.ChatText;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.Identity;
import dev.engram4j.spi.chat.UserWords;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import dev.langchain4j.data.message.UserMessage;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Opens turns on one memory, with the application's settings for recall. */
record TurnFactory(
    Engram memory,
    Chat chat,
    @Nullable RecallProfile profile,
    BiFunction<MemoryScope, Query, Query> queries,
    BiConsumer<MemoryScope, Recollection> onRecall,
    Predicate<MemoryScope> temporary) {

  /** The source of all that this adapter writes. */
  static final String SOURCE = "langchain4j";

  /** Returns the chat through which a scope's turns and windows go. */
  Chat chatOf(MemoryScope scope) {
    return isTemporary(scope) ? chat.temporary() : chat;
  }

  /** Some routes add the default conversation to a scope, and all must get the same answer. */
  boolean isTemporary(MemoryScope scope) {
    return ScopeRules.isMadeUp(scope) || temporary.test(ScopeRules.withConversation(scope));
  }

  ChatTurn open(
      MemoryScope scope, String id, String words, @Nullable String speaker, WindowLimit limit) {
    ChatTurn turn = openFor(words, scope, id, limit);
    turn.userSaid(words, speaker);
    return turn;
  }

  /** Opens the turn of a service's call. */
  ChatTurn open(
      MemoryScope scope,
      String id,
      UserMessage asked,
      Optional<ServiceMethod> method,
      WindowLimit limit) {
    String message = Messages.text(asked);
    UserWords words = method.map(called -> called.wordsIn(message)).orElse(UserWords.of(message));
    ChatTurn turn = openFor(words.text(), scope, id, limit);
    turn.userSaid(message, words, asked.name());
    if (method.filter(ServiceMethod::returnsData).isPresent()) {
      turn.answersWithData();
    }
    if (Identity.isUnnamed(scope)) {
      turn.listById();
    }
    return turn;
  }

  private ChatTurn openFor(String words, MemoryScope scope, String id, WindowLimit limit) {
    Query query = adjust(scope, Query.of(ChatText.head(words)));
    return chatOf(scope).openTurn(scope, id, SOURCE, query, limit);
  }

  /** Begins a turn, tells the application what was recalled, and returns the stored window. */
  List<WindowMessage> begin(ChatTurn turn, boolean withWindow, Set<String> sent) {
    if (!withWindow) {
      turn.skipWindow();
    }
    List<WindowMessage> window = turn.begin(sent);
    turn.recollection().ifPresent(found -> onRecall.accept(turn.scope(), found));
    return window;
  }

  Query adjust(MemoryScope scope, Query query) {
    return queries.apply(scope, profile == null ? query : query.profile(profile));
  }
}
