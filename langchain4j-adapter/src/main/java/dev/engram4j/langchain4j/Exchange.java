package dev.engram4j.langchain4j;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.internal.chat.CompletedTurn;
import dev.engram4j.langchain4j.OpenTurns.Question;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.UserMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A finished turn that a {@link WindowStore} found in a window.
 *
 * @param start the index of its first message there
 */
record Exchange(Question question, AiMessage answer, int start) {
  /** Returns the turn that a window ends with. */
  static Exchange last(Question question, List<ChatMessage> window) {
    int end = window.size() - 1;
    int start = end;
    while (start > 0
        && !(window.get(start) instanceof UserMessage)
        && !Messages.isAnswer(window.get(start - 1))) {
      start--;
    }
    return new Exchange(question, (AiMessage) window.get(end), start);
  }

  /** Returns the turns that were saved whole, or that another instance opened. */
  static List<Exchange> added(List<ChatMessage> before, List<ChatMessage> window) {
    List<ChatMessage> known = new ArrayList<>(before);
    List<Exchange> added = new ArrayList<>();
    int asked = -1;
    for (int i = 0; i < window.size(); i++) {
      ChatMessage message = window.get(i);
      if (message instanceof UserMessage) {
        asked = i;
      } else if (Messages.isAnswer(message)) {
        if (!known.remove(message) && asked >= 0) {
          Question question = Question.of((UserMessage) window.get(asked));
          added.add(new Exchange(question, (AiMessage) message, asked));
        }
        asked = -1;
      }
    }
    return added;
  }

  List<EpisodeDraft> episodes() {
    String text = CompletedTurn.clip(Objects.toString(answer.text(), ""));
    return List.of(
        Capture.question(question.words(), question.speaker()),
        EpisodeDraft.assistant(text).source(Setup.SOURCE));
  }
}
