"""The settings: `groups.py` defines them, and `Settings` is all of the groups together."""

from pushback.settings import groups


class Settings(
    groups.CallSettings,
    groups.ModelSettings,
    groups.QuestionSettings,
    groups.ToySettings,
    groups.GatedSettings,
    groups.SampleSettings,
    groups.GradingSettings,
    groups.PatchingSettings,
    groups.SummarySettings,
    groups.SubtractSettings,
    groups.PromptSettings,
    groups.TunedSettings,
    groups.LayerSettings,
    groups.LearnedSettings,
    groups.FollowupSettings,
    groups.TaskSettings,
    groups.BorrowingSettings,
    groups.ToLabelSettings,
    groups.LabelSettings,
):
    @property
    def has_side_effects(self) -> bool:
        return "side_effects" in self.extras or bool(self.tasks)

    @property
    def seed_numbers(self) -> range:
        return range(self.seeds if self.temperature > 0 else 1)
