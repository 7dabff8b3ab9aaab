package example;

import static dev.engram4j.spi.chat.WindowMessage.Type.ASSISTANT;
import static dev.engram4j.spi.chat.WindowMessage.Type.USER;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.ChatText;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

final class RememberingModel {
  private final Chat chat;
  private final Function<List<WindowMessage>, String> model;

  RememberingModel(Engram memory, Function<List<WindowMessage>, String> model) {
    this.chat = memory.chat();
    this.model = model;
  }

  String ask(MemoryScope conversation, String words) {
    String id = UUID.randomUUID().toString();
    Query query = Query.of(ChatText.head(words));
    WindowLimit limit = WindowLimit.defaults().messages(20);
    ChatTurn turn = chat.openTurn(conversation, id, "my-adapter", query, limit);
    turn.userSaid(words, null);

    List<WindowMessage> window = WindowRules.repair(turn.begin(Set.of()));
    List<WindowMessage> request = new ArrayList<>(window);
    request.add(WindowMessage.of(USER, (turn.block() + "\n\n" + words).strip()));
    String answer = model.apply(request);

    turn.complete(
        answer, List.of(WindowMessage.of(USER, words), WindowMessage.of(ASSISTANT, answer)));
    return answer;
  }
}
