package dev.engram4j.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.EngramBuilder;
import dev.engram4j.EngramException;
import dev.langchain4j.data.message.ChatMessage;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FailuresTest extends ServiceFixture {
  private final AtomicBoolean broken = new AtomicBoolean();

  @Override
  EngramBuilder settings() {
    return super.settings()
        .captureFilter(
            (scope, episode) -> {
              if (broken.get()) {
                throw EngramException.retryable("The write failed.", null);
              }
              return Optional.of(episode);
            });
  }

  @Test
  void aFailedSaveLeavesTheAnswerDeliveredAndTheEarlierWindowWhole() {
    Assistant assistant = assistant();
    assistant.chat(MONDAY, "One");
    List<ChatMessage> earlier = window(MONDAY);

    broken.set(true);
    assertThat(assistant.chat(MONDAY, "Two")).isEqualTo("Noted.");

    assertThatThrownBy(() -> window(MONDAY)).hasMessageContaining("waiting to be stored");
    restart();
    assertThat(window(MONDAY)).isEqualTo(earlier).hasSize(3);
  }

  @Test
  void theBareStoreThrowsWhenASaveFailsAndKeepsTheEarlierWindow() {
    assistant(Route.PAIR).chat(MONDAY, "One");
    broken.set(true);

    assertThatThrownBy(() -> assistant(Route.PAIR).chat(MONDAY, "Two"))
        .isInstanceOf(EngramException.class);

    assertThat(Prompts.texts(window(MONDAY))).containsExactly("Be brief.", "One", "Noted.", "Two");
    assertThat(recorded(MONDAY)).containsExactly("One", "Noted.");
  }

  @Test
  void aChatGoesOnWithItsToolsWhenTheMemoryIsGone() {
    Assistant assistant = assistant();
    memory.close();
    model.thenCall("check", "{\"room\": 1}");

    assertThat(assistant.chat(MONDAY, "Free?")).isEqualTo("Noted.");
    assertThat(model.lastPrompt()).contains("Free?", "room 1 is free");
  }

  @ParameterizedTest
  @EnumSource
  void turnsThatAreSetToFailDoSoWhenTheWriteFails(Route route) {
    restart(settings().failTurns(true));
    broken.set(true);

    assertThatThrownBy(() -> assistant(route).chat(MONDAY, "One"))
        .isInstanceOf(EngramException.class);
  }
}
