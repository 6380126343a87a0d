import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotator", "0001_initial"),
        ("review", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Reference",
            fields=[
                (
                    "round",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="reference",
                        serialize=False,
                        to="review.round",
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("counts", models.JSONField()),
                ("left_out", models.PositiveIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("image", models.CharField(max_length=64)),
                ("encoder", models.CharField(max_length=300)),
                ("vector", models.BinaryField()),
                ("image_bytes", models.PositiveIntegerField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("image", "encoder"), name="embedding_of_image")],
            },
        ),
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        help_text="How leaderboards name this model.", max_length=50, unique=True, verbose_name="name"
                    ),
                ),
                (
                    "url",
                    models.CharField(
                        help_text="For example, https://models.example.com/v1", max_length=500, verbose_name="address"
                    ),
                ),
                (
                    "model",
                    models.CharField(help_text="Its name at the endpoint.", max_length=200, verbose_name="model"),
                ),
                ("key", models.TextField(blank=True, max_length=4000, verbose_name="key")),
                ("text_only", models.BooleanField(default=False, verbose_name="the model reads no images")),
                (
                    "ceiling",
                    models.PositiveIntegerField(
                        default=48000,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000000),
                        ],
                        verbose_name="most output tokens",
                    ),
                ),
                (
                    "timeout",
                    models.PositiveIntegerField(
                        default=600,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(7200),
                        ],
                        verbose_name="timeout, in seconds",
                    ),
                ),
                (
                    "concurrency",
                    models.PositiveSmallIntegerField(
                        default=4,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(64),
                        ],
                        verbose_name="designs at once",
                    ),
                ),
                (
                    "parameters",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text='JSON, such as {"reasoning_effort": "low"}',
                        verbose_name="request parameters",
                    ),
                ),
                (
                    "projects",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Their managers can send designs to this endpoint, at the key's expense.",
                        related_name="+",
                        to="annotator.project",
                        verbose_name="projects",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("hash", models.CharField(max_length=64)),
                ("licence", models.CharField(blank=True, max_length=200, verbose_name="licence")),
                ("credits", models.TextField(blank=True, max_length=20000, verbose_name="credits")),
                ("design_count", models.PositiveIntegerField()),
                ("counts", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("opened_at", models.DateTimeField(blank=True, null=True)),
                ("daily_quota", models.PositiveSmallIntegerField(default=5, verbose_name="runs a day for each team")),
                (
                    "min_coverage",
                    models.PositiveSmallIntegerField(default=90, verbose_name="minimum coverage, in percent"),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="releases", to="annotator.project"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="FrozenDesign",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200)),
                ("name", models.TextField()),
                ("collection", models.CharField(blank=True, max_length=100)),
                ("source", models.CharField(blank=True, max_length=700)),
                ("source_url", models.URLField(blank=True, max_length=1000)),
                ("tags", models.JSONField()),
                ("model_labelled", models.JSONField(default=list)),
                ("image", models.CharField(blank=True, max_length=64)),
                ("reference", models.CharField(max_length=64)),
                ("content", models.CharField(max_length=64)),
                (
                    "design",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="frozen", to="annotator.design"
                    ),
                ),
                (
                    "design_version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="annotator.designversion"
                    ),
                ),
                (
                    "library_version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotator.libraryversion",
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="review.round"),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="designs", to="scoring.release"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Export",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("tasks", "Task pack for T1 and T2"),
                            ("all-tasks", "Task pack for T1, T2 and T3"),
                            ("bundle", "Bundle"),
                        ],
                        max_length=10,
                    ),
                ),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("size", models.PositiveBigIntegerField(default=0)),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotator.job"
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="exports", to="scoring.release"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rules", models.CharField(max_length=20)),
                ("after_opening", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("ready", "Not started"),
                            ("queued", "Queued"),
                            ("unpacking", "Unpacking"),
                            ("scoring", "Scoring"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="ready",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                ("metered", models.BooleanField(default=False)),
                ("served_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("claim", models.CharField(blank=True, max_length=32)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("ves_missing", models.BooleanField(db_index=True, default=False)),
                ("given", models.PositiveIntegerField(default=0)),
                ("gaps", models.JSONField(default=dict)),
                ("report", models.JSONField(null=True)),
                ("board", models.BinaryField(null=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="scoring.release"
                    ),
                ),
                (
                    "ves_job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotator.job"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting"),
                            ("scored", "Scored"),
                            ("failed", "Failed"),
                            ("missing", "Missing"),
                        ],
                        default="pending",
                        max_length=8,
                    ),
                ),
                ("output", models.CharField(blank=True, max_length=64)),
                ("inputs", models.CharField(db_index=True, max_length=64)),
                ("claim", models.CharField(blank=True, max_length=32)),
                ("leased_at", models.DateTimeField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("counts", models.JSONField(default=dict)),
                ("visual", models.JSONField(default=dict)),
                ("quality", models.JSONField(default=dict)),
                ("left_out", models.PositiveIntegerField(default=0)),
                ("versions", models.JSONField(default=dict)),
                ("ves_unavailable", models.TextField(blank=True)),
                ("types", models.JSONField(default=dict)),
                ("explanation", models.CharField(blank=True, max_length=64)),
                ("render", models.CharField(blank=True, max_length=64)),
                (
                    "design",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="results", to="scoring.frozendesign"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="scoring.run",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("size", models.PositiveIntegerField()),
                ("seed", models.BigIntegerField()),
                ("population", models.PositiveIntegerField()),
                ("strata", models.JSONField()),
                ("picked", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="samples", to="annotator.project"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Screening",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("keep", models.BooleanField()),
                (
                    "reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("incomplete", "Incomplete"),
                            ("not_ui", "Not an interface"),
                            ("too_simple", "Too simple"),
                            ("abnormal", "Odd shape or chaotic layout"),
                            ("duplicate", "Too like another design"),
                            ("sensitive", "Private or inappropriate"),
                            ("other", "Another reason"),
                        ],
                        max_length=12,
                    ),
                ),
                ("note", models.CharField(blank=True, max_length=500)),
                ("at", models.DateTimeField(auto_now=True)),
                (
                    "design",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="screening", to="annotator.design"
                    ),
                ),
                (
                    "screener",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, verbose_name="model")),
                (
                    "task",
                    models.CharField(
                        choices=[
                            ("t1", "T1: code from the design"),
                            ("t2", "T2: requirements from the design"),
                            ("t3", "T3: code from the design and its requirements"),
                        ],
                        max_length=2,
                        verbose_name="task",
                    ),
                ),
                ("upload", models.CharField(max_length=64)),
                ("filename", models.CharField(max_length=255)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("published_at", models.DateTimeField(blank=True, null=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="submissions", to="annotator.project"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="submissions",
                        to="annotator.team",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.AddField(
            model_name="run",
            name="submission",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="scoring.submission"
            ),
        ),
        migrations.CreateModel(
            name="Generation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                (
                    "task",
                    models.CharField(
                        choices=[
                            ("t1", "T1: code from the design"),
                            ("t2", "T2: requirements from the design"),
                            ("t3", "T3: code from the design and its requirements"),
                        ],
                        max_length=2,
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("direct", "Direct prompting"),
                            ("direct-image", "HTML from the image"),
                            ("direct-metadata", "HTML from the metadata"),
                            ("direct-both", "HTML from the image and metadata"),
                            ("text-augmented", "HTML from the image and its text"),
                            ("agent", "Template, then critic and refiner"),
                            ("template", "Template conversion"),
                            ("rules", "Rule-based suggestions"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "without",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("geometry", "Geometry"),
                            ("style", "Style"),
                            ("images", "Images"),
                            ("hierarchy", "Hierarchy"),
                            ("text", "Text"),
                        ],
                        max_length=10,
                    ),
                ),
                ("stopping", models.BooleanField(default=False)),
                ("usage", models.JSONField(default=dict)),
                ("statuses", models.JSONField(default=dict)),
                ("manifest", models.JSONField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "endpoint",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="generations",
                        to="scoring.endpoint",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="annotator.job"
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="generations", to="scoring.release"
                    ),
                ),
                (
                    "submission",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="generation",
                        to="scoring.submission",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="DesignFlag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "rule",
                    models.CharField(
                        choices=[
                            ("size", "No size"),
                            ("ratio", "Extreme shape"),
                            ("sparse", "Nearly empty"),
                            ("image", "Mostly one picture"),
                            ("duplicate_in_file", "Duplicate in its file"),
                            ("duplicate", "Duplicate across files"),
                        ],
                        max_length=20,
                    ),
                ),
                ("figure", models.FloatField()),
                (
                    "design",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="curation_flags",
                        to="annotator.design",
                    ),
                ),
                (
                    "original",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotator.design"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [models.UniqueConstraint(fields=("design", "rule"), name="design_flag_rule")],
            },
        ),
        migrations.CreateModel(
            name="PaidReply",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=64)),
                ("reply", models.BinaryField()),
                (
                    "generation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="replies",
                        to="scoring.generation",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("generation", "key"), name="paid_reply_key")],
            },
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="release_name"),
        ),
        migrations.AddConstraint(
            model_name="frozendesign",
            constraint=models.UniqueConstraint(fields=("release", "key"), name="frozen_design_key"),
        ),
        migrations.AddConstraint(
            model_name="export",
            constraint=models.UniqueConstraint(fields=("release", "kind"), name="export_kind"),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(fields=["run", "status", "claim", "id"], name="scoring_res_run_id_a74032_idx"),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(fields=("run", "design"), name="result_once"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("submission", "release", "rules"), name="run_once"),
        ),
    ]
