//! The common shapes of a cron schedule, in words.

pub(super) const COMMON: [&str; 6] = ["*/5 * * * *", "0 * * * *", "0 3 * * *", "0 9 * * 1-5", "0 3 * * 0", "0 3 1 * *"];
const DAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// `None` for any schedule that these few shapes would describe wrongly.
pub(super) fn in_words(schedule: &str) -> Option<String> {
    let below = |text: &str, limit: u8| text.parse::<u8>().ok().filter(|number| *number < limit);
    let [minute, hour, day, "*", weekday] = schedule.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    if [hour, day, weekday] == ["*"; 3] {
        return match minute.strip_prefix("*/") {
            _ if minute == "*" => Some("Every minute".to_owned()),
            Some(step) => {
                below(step, 60).filter(|step| *step > 1 && 60 % step == 0).map(|it| format!("Every {it} minutes"))
            }
            None => below(minute, 60).map(|minute| format!("Every hour at minute {minute}")),
        };
    }
    let days = match (day, weekday) {
        ("*", "*") => "Every day".to_owned(),
        ("*", "1-5") => "Monday to Friday".to_owned(),
        ("*", _) => format!("Every {}", DAYS[usize::from(below(weekday, 7)?)]),
        (_, "*") => format!("On day {} of the month", below(day, 32).filter(|day| *day > 0)?),
        _ => return None,
    };
    Some(format!("{days} at {:02}:{:02}", below(hour, 24)?, below(minute, 60)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_schedules_read_as_words_and_others_are_left_alone() {
        let words = [
            "Every 5 minutes",
            "Every hour at minute 0",
            "Every day at 03:00",
            "Monday to Friday at 09:00",
            "Every Sunday at 03:00",
            "On day 1 of the month at 03:00",
        ];
        assert_eq!(COMMON.map(|schedule| in_words(schedule).unwrap()), words);
        for other in ["*/7 * * * *", "*/0 * * * *", "0 3 1 * 1", "0 3 * 6 *", "61 * * * *", "0 3 * *", ""] {
            assert_eq!(in_words(other), None, "{other}");
        }
    }
}
