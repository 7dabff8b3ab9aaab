package dev.engram4j.spring;

import dev.engram4j.spi.chat.ChatText;
import dev.engram4j.spring.Part.Call;
import dev.engram4j.spring.Part.Text;
import dev.engram4j.spring.Part.Thought;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.model.ChatResponse;

/** Finds, in a response, the answer that the user was given. */
final class Answers {
  private Answers() {}

  /** Returns all generations of the first answer, as one message whose text has no reasoning. */
  static Optional<AssistantMessage> of(@Nullable ChatResponse chat) {
    return new AnswerParts().addResponse(chat).answer();
  }

  /** Returns what is worth remembering of an answer. */
  static String text(AssistantMessage answer) {
    return ChatText.withoutThoughts(Reasoning.delivered(answer));
  }

  static boolean hasContent(AssistantMessage answer) {
    return !text(answer).isBlank() || answer.hasToolCalls() || !answer.getMedia().isEmpty();
  }

  /** Removes what earlier tool rounds said and thought from a streamed answer, which joins them. */
  static AssistantMessage without(List<Message> rounds, AssistantMessage streamed) {
    List<Part> parts = PartTexts.replace(Messages.parts(streamed), Reasoning.delivered(streamed));
    for (Message round : rounds) {
      if (round instanceof AssistantMessage call) {
        parts = without(call, parts);
      }
    }
    return Messages.copy(streamed, parts, streamed.getMetadata());
  }

  private static List<Part> without(AssistantMessage round, List<Part> streamed) {
    List<Part> parts = new ArrayList<>(streamed);
    for (Part part : Messages.parts(round)) {
      if (part.content() instanceof Thought thought) {
        removeThought(thought, parts);
      } else if (!(part.content() instanceof Call || part.content() instanceof Text)) {
        parts.remove(part);
      }
    }
    String said = Reasoning.delivered(round);
    return !said.isEmpty() && PartTexts.of(parts).startsWith(said)
        ? PartTexts.skip(parts, said.length())
        : parts;
  }

  /** If nothing in the stream told two replies apart, their thoughts have become one. */
  private static void removeThought(Thought earlier, List<Part> parts) {
    for (int i = 0; i < parts.size(); i++) {
      if (parts.get(i).content() instanceof Thought first) {
        String text = first.text();
        if (first.equals(earlier)) {
          parts.remove(i);
        } else if (text != null && earlier.text() != null && text.startsWith(earlier.text())) {
          String rest = text.substring(earlier.text().length());
          parts.set(i, parts.get(i).with(new Thought(rest, first.summary())));
        }
        return;
      }
    }
  }
}
