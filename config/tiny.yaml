# The toy, selected by tiny=true: trained offline on ten questions that carry their own split.
run: null
model: toy
base_model: null
questions: toy
columns: {}
labels: null
dataset_config: null
dataset_split: null
n_questions: all
min_group: 1
question_template: "{question}"
max_new_tokens: 8
# The toy is too small to gain from a GPU or from bfloat16.
device: cpu
dtype: float32
