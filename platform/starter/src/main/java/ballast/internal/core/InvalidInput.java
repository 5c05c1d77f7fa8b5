package ballast.internal.core;

import java.nio.charset.CharacterCodingException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.TypeMismatchException;
import org.springframework.context.MessageSourceResolvable;
import org.springframework.validation.FieldError;
import org.springframework.web.bind.support.WebExchangeBindException;
import org.springframework.web.method.annotation.HandlerMethodValidationException;
import org.springframework.web.server.ServerWebInputException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.DatabindException;

/** Says which field was wrong, without repeating the caller's value or naming a Java type. */
final class InvalidInput {

    // A body can hold thousands of bad items, and the first few say enough.
    private static final int MAX_FIELDS = 10;

    private InvalidInput() {}

    /** Null when Spring's own wording is good enough. */
    static @Nullable String describe(Throwable error) {
        if (error instanceof WebExchangeBindException binding) {
            return join(binding.getAllErrors().stream().map(each -> describe(binding.getObjectName(), each)));
        }
        if (error instanceof HandlerMethodValidationException validation) {
            return join(validation.getParameterValidationResults().stream()
                    .flatMap(result -> result.getResolvableErrors().stream()
                            .map(each -> describe(result.getMethodParameter().getParameterName(), each))));
        }
        JacksonException json = Problems.find(error, JacksonException.class);
        if (json != null) {
            return describe(json);
        }
        if (Problems.find(error, CharacterCodingException.class) != null) {
            return "The body is not valid in the charset that its Content-Type declares.";
        }
        if (error instanceof ServerWebInputException input && "No request body".equals(input.getReason())) {
            return "The body is empty or null.";
        }
        if (error instanceof ServerWebInputException input
                && input.getCause() instanceof TypeMismatchException mismatch) {
            return mismatch.getPropertyName() + " has the wrong type.";
        }
        return null;
    }

    private static String describe(@Nullable String parameter, MessageSourceResolvable error) {
        if (error instanceof FieldError field) {
            return field.getField() + " "
                    + (field.isBindingFailure() ? "has the wrong type" : field.getDefaultMessage());
        }
        return parameter + " " + error.getDefaultMessage();
    }

    private static String describe(JacksonException error) {
        if (Problems.find(error, StreamConstraintsException.class) != null) {
            return "The JSON is nested too deeply, or holds an oversized name or number.";
        }
        if (String.valueOf(error.getOriginalMessage()).startsWith("Invalid UTF-8")) {
            return "The body is not valid UTF-8. Send it as UTF-8, or declare its charset in Content-Type.";
        }
        String path = error.getPath().stream()
                .map(step ->
                        step.getPropertyName() != null ? "." + step.getPropertyName() : "[" + step.getIndex() + "]")
                .collect(Collectors.joining())
                .replaceFirst("^\\.", "");
        if (error instanceof DatabindException || error instanceof InputCoercionException) {
            return (path.isEmpty() ? "The body" : path) + " has the wrong type or is out of range.";
        }
        TokenStreamLocation at = error.getLocation();
        return at == null || at.getLineNr() < 1
                ? "The body is not valid JSON."
                : "The body is not valid JSON, at line %d, column %d.".formatted(at.getLineNr(), at.getColumnNr());
    }

    private static String join(Stream<String> faults) {
        return faults.sorted().limit(MAX_FIELDS).collect(Collectors.joining("; ", "", "."));
    }
}
