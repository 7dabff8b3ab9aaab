package dev.engram4j.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisLocationTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://db                      |       |     |         | redis://db:6379/0?prefix=engram4j
          redis://my_db:7/                | token |     | token   | redis://my_db:7/0?prefix=engram4j
          rediss://[::1]:7/3?prefix=a:b   |       |     |         | rediss://[::1]:7/3?prefix=a:b
          redis://:p@s/s+%3F@db?prefix=a  | token |     | p@s/s+? | redis://db:6379/0?prefix=a
          redis://ann@db?prefix=a         | token | ann | token   | redis://db:6379/0?prefix=a
          redis://a%40b:c:d@db/1?prefix=a |       | a@b | c:d     | redis://db:6379/1?prefix=a
          """)
  void aLocationIsReadAndShownWithoutItsLogin(
      String location, String token, String user, String password, String shown) {
    RedisLocation parsed = RedisLocation.parse(location, Optional.ofNullable(token));

    assertThat(parsed.user()).isEqualTo(user);
    assertThat(parsed.password()).isEqualTo(password);
    assertThat(parsed).hasToString(shown);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis:s3cret                    | malformed
          redis://ann:s3cret              | malformed
          redis://:s3cret@a:1,b:2         | malformed
          redis://:s3cret@db/first        | malformed
          redis://:s3cret@db:99999        | port from 1
          redis://s3cret@db               | no password
          redis://:s3cret%zz@db           | stray %
          redis://db:1?password=a@s3cret  | only the parameters accept and prefix
          redis://:s3cret@db?prefix=      | only the parameters accept and prefix
          redis://:s3cret@db?prefix=a*    | only the parameters accept and prefix
          """)
  void aBadLocationIsRefusedWithoutItsSecret(String location, String advice) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RedisLocation.parse(location, Optional.empty()))
        .withMessageContaining(advice)
        .withMessageNotContaining("s3cret")
        .withNoCause();
  }
}
