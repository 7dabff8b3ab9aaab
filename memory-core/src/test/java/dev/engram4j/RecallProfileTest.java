package dev.engram4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class RecallProfileTest {
  private final RecallProfile profile = RecallProfile.chatbot();

  @Test
  void aSettingChangesOnlyTheCopy() {
    RecallProfile changed = profile.floor(0.9).topicBoost(7);

    assertThat(changed.floor()).isEqualTo(0.9);
    assertThat(changed.topicBoost()).isEqualTo(7);
    assertThat(changed.limit()).isEqualTo(profile.limit());
    assertThat(RecallProfile.chatbot().floor()).isLessThan(0.9);
  }

  @Test
  void aNumberOutOfRangeIsRefusedByName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> profile.floor(1.5))
        .withMessageContaining("floor");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> profile.recencyBoost(Double.NaN))
        .withMessageContaining("recency");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> profile.topicBoost(0.5))
        .withMessageContaining("topic");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> profile.halfLife(Duration.ZERO))
        .withMessageContaining("half-life");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> profile.halfLifeSteps(0))
        .withMessageContaining("half-life");
  }
}
