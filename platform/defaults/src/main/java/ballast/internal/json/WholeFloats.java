package ballast.internal.json;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.ext.jdk8.OptionalIntDeserializer;
import tools.jackson.databind.ext.jdk8.OptionalLongDeserializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.type.ArrayType;
import tools.jackson.databind.util.TokenBuffer;

/** Lets 45.0 and 4.5e1 stand for the integer 45. Jackson would either refuse them or also read 36.7 as 36. */
public final class WholeFloats extends ValueDeserializerModifier {

    private static final long serialVersionUID = 1;

    private static final Set<Class<?>> INTEGRAL = Set.of(
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            BigInteger.class,
            AtomicInteger.class,
            AtomicLong.class);
    // Room for 256 bits. Without a limit, a dozen bytes of exponent would make a number of a gigabyte.
    private static final int MAX_DIGITS = 80;

    public static SimpleModule module() {
        // Jackson does not pass these two types to a deserializer modifier.
        return new SimpleModule("whole-floats")
                .addDeserializer(OptionalInt.class, wrap(new OptionalIntDeserializer()))
                .addDeserializer(OptionalLong.class, wrap(new OptionalLongDeserializer()))
                .setDeserializerModifier(new WholeFloats());
    }

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> jackson) {
        return isIntegral(bean.getType()) ? new Deserializer(jackson) : jackson;
    }

    /** An array of primitives reads its elements itself. */
    @Override
    public ValueDeserializer<?> modifyArrayDeserializer(
            DeserializationConfig config, ArrayType type, BeanDescription.Supplier bean, ValueDeserializer<?> jackson) {
        JavaType element = type.getContentType();
        return element.isPrimitive() && isIntegral(element) ? new Deserializer(jackson) : jackson;
    }

    @SuppressWarnings("unchecked")
    private static <T> ValueDeserializer<T> wrap(ValueDeserializer<T> jackson) {
        return (ValueDeserializer<T>) new Deserializer(jackson);
    }

    private static boolean isIntegral(JavaType type) {
        return INTEGRAL.contains(ClassUtils.resolvePrimitiveIfNecessary(type.getRawClass()));
    }

    /** Rewrites whole floats as integers, and leaves every other decision to Jackson. */
    private static final class Deserializer extends DelegatingDeserializer {

        Deserializer(ValueDeserializer<?> jackson) {
            super(jackson);
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> jackson) {
            return new Deserializer(jackson);
        }

        @Override
        public Object deserialize(JsonParser parser, DeserializationContext context) {
            if (!parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT) && !parser.hasToken(JsonToken.START_ARRAY)) {
                return super.deserialize(parser, context);
            }
            try (TokenBuffer rewritten = context.bufferForInputBuffering(parser)) {
                if (parser.hasToken(JsonToken.START_ARRAY)) {
                    rewritten.writeStartArray();
                    while (parser.nextToken() != JsonToken.END_ARRAY) {
                        copy(parser, rewritten);
                    }
                    rewritten.writeEndArray();
                } else {
                    copy(parser, rewritten);
                }
                return super.deserialize(rewritten.asParserOnFirstToken(context), context);
            }
        }

        private static void copy(JsonParser parser, TokenBuffer rewritten) {
            BigInteger whole = parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT) ? whole(parser) : null;
            if (whole == null) {
                rewritten.copyCurrentStructure(parser);
            } else if (whole.bitLength() < Long.SIZE) {
                rewritten.writeNumber(whole.longValue());
            } else {
                rewritten.writeNumber(whole);
            }
        }

        private static @Nullable BigInteger whole(JsonParser parser) {
            try {
                // Parsed from the text, since a double would round.
                BigDecimal number = new BigDecimal(parser.getString()).stripTrailingZeros();
                return number.scale() <= 0 && (long) number.precision() - number.scale() <= MAX_DIGITS
                        ? number.toBigInteger()
                        : null;
            } catch (NumberFormatException | ArithmeticException _) {
                return null;
            }
        }
    }
}
